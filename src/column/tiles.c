#include "column/tiles.h"

#include "column/conn.h"

#include <omp.h>
#include <string.h>

// Small enough that drive, potential and activity stay in a core's own cache beside the weights.
enum { TILE_VALUES = 1 << 14 };
// A thread's share of a layer that is this large is out of its cache by the next step anyway.
enum { CACHED_VALUES = 1 << 18, PIECES_A_THREAD = 16 };

void hc_in_parallel(const hc_column *column, int64_t count, hc_work *work, void *context) {
    if (column->threads == 1 || count == 1) {
        work(context, 0, count, 0);
        return;
    }
#pragma omp parallel num_threads(column->threads)
    {
        int thread = omp_get_thread_num(), threads = omp_get_num_threads();
        work(context, count * thread / threads, count * (thread + 1) / threads, thread);
    }
}

// Threads take pieces as they become free, so one that loses its core for a while, as to the thread
// that decodes input, holds nobody up. It gives up having the same rows in the same cache each
// step.
static void take_turns(const hc_column *column, int64_t count, hc_work *work, void *context) {
    int64_t pieces = hc_min64(count, (int64_t)column->threads * PIECES_A_THREAD);
#pragma omp parallel for schedule(dynamic) num_threads(column->threads)
    for (int64_t piece = 0; piece < pieces; piece++)
        work(context, count * piece / pieces, count * (piece + 1) / pieces, omp_get_thread_num());
}

static int rows_in_a_tile(hc_shape shape) {
    return hc_max(1, hc_min(shape.ny, TILE_VALUES / (shape.nx * shape.nf)));
}

int64_t hc_tile_capacity(hc_shape shape) {
    return (int64_t)rows_in_a_tile(shape) * shape.nx * shape.nf;
}

static void point_at_data(hc_layer *layer, hc_row *row) {
    hc_tensor *activity = hc_history_newest(&layer->history);
    int64_t offset = hc_row_offset(activity, row);
    row->activity = hc_tensor_write(activity) + offset;
    row->previous = hc_tensor_read(hc_published(layer, 0)) + offset;
    if (layer->init_v)
        row->potential = hc_tensor_write(&layer->potential) + hc_row_offset(&layer->potential, row);
}

hc_row hc_row_at(hc_layer *layer, int64_t index) {
    hc_shape shape = layer->tile.shape;
    hc_row row = {.kernels = layer->object.column->kernels,
                  .element = (int)(index / shape.ny / shape.nz),
                  .z = (int)(index / shape.ny % shape.nz),
                  .y = (int)(index % shape.ny),
                  .count = (int64_t)shape.nx * shape.nf};
    point_at_data(layer, &row);
    return row;
}

static void copy_row(float *to, const float *from, const hc_row *row) {
    // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): only layers with a V get here
    memcpy(to, from, (size_t)row->count * sizeof *to);
}

static void activate(const hc_layer *layer, const hc_row *row) {
    const hc_layer_type *type = hc_layer_type_of(layer);
    if (type->activate)
        type->activate(layer, row);
    else
        copy_row(row->activity, row->potential, row);
}

static void receive(const hc_layer *layer, int element, int thread, hc_rows drive) {
    memset(drive.values, 0,
           (size_t)drive.count * drive.nx * layer->tile.shape.nf * sizeof *drive.values);
    HC_EACH (const hc_conn, conn, layer->inputs) {
        for (int arbor = 0; arbor < conn->arbors; arbor++) {
            hc_delivery order = {
                arbor,
                element,
                thread,
                hc_field_of(hc_published(conn->pre, conn->delay_steps[arbor]), element),
                layer->channel_scale[conn->channel],
                drive};
            hc_conn_type_of(conn)->deliver(conn, &order);
        }
    }
}

typedef struct {
    hc_layer *layer;
    const hc_tensor *reset;
} update;

static void update_row(const update *job, const hc_row *row, int64_t index) {
    const hc_layer *layer = job->layer;
    const hc_layer_type *type = hc_layer_type_of(layer);
    if (job->reset)
        copy_row(row->potential, hc_tensor_read(job->reset) + hc_row_offset(job->reset, row), row);
    if (type->integrate)
        type->integrate(layer, row);
    else
        copy_row(row->potential, row->drive, row);
    activate(layer, row);
    HC_EACH (const hc_probe, probe, layer->probes)
        if (probe->row_sums_are_current)
            probe->row_sums[index] = hc_probe_type_of(probe)->sum_row(probe, row);
}

static void update_rows(void *context, int64_t first, int64_t end, int thread) {
    const update *job = context;
    hc_layer *layer = job->layer;
    hc_shape shape = layer->tile.shape;
    float *drive = hc_tensor_write(&layer->object.column->drives[thread]);
    while (first < end) {
        hc_row row = hc_row_at(layer, first);
        int left = (int)hc_min64(end - first, shape.ny - row.y);
        int count = hc_ceil_div(left, hc_ceil_div(left, rows_in_a_tile(shape)));
        receive(layer, row.element, thread, (hc_rows){drive, row.z, row.y, count, shape.nx});
        for (int i = 0; i < count; i++, first++, row.y++) {
            point_at_data(layer, &row);
            row.drive = drive + i * row.count;
            update_row(job, &row, first);
        }
    }
}

void hc_update_tiles(hc_layer *layer, const hc_tensor *reset) {
    HC_EACH (hc_conn, conn, layer->inputs)
        if (hc_conn_type_of(conn)->prepare)
            hc_conn_type_of(conn)->prepare(conn);
    HC_EACH (hc_probe, probe, layer->probes)
        probe->row_sums_are_current = hc_probe_is_due(probe) && !probe->reads_other_layers;
    update job = {layer, reset == &layer->potential ? NULL : reset};
    const hc_column *column = layer->object.column;
    bool exceeds_caches =
        hc_shape_size(layer->tile.shape) >= (int64_t)column->threads * CACHED_VALUES;
    (exceeds_caches ? take_turns : hc_in_parallel)(column, hc_row_count(layer->tile.shape),
                                                   update_rows, &job);
}

static void activate_rows(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    for (int64_t index = first; index < end; index++) {
        hc_row row = hc_row_at(context, index);
        activate(context, &row);
    }
}

void hc_activate_tiles(hc_layer *layer) {
    hc_in_parallel(layer->object.column, hc_row_count(layer->tile.shape), activate_rows, layer);
}

static void sum_rows(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    const hc_probe *probe = context;
    for (int64_t index = first; index < end; index++) {
        hc_row row = hc_row_at(probe->target, index);
        probe->row_sums[index] = hc_probe_type_of(probe)->sum_row(probe, &row);
    }
}

void hc_sum_rows(hc_probe *probe) {
    hc_in_parallel(probe->object.column, hc_row_count(probe->target->tile.shape), sum_rows, probe);
    probe->row_sums_are_current = true;
}
