#include "column/tiles.h"

#include "column/conn.h"

#include <omp.h>
#include <string.h>

// Small enough that drive, potential and activity stay in a core's own cache beside the weights.
enum { TILE_VALUES = 1 << 14 };
// A thread's share of a layer that is this large is out of its cache by the next step anyway.
enum { CACHED_VALUES = 1 << 18, PIECES_A_THREAD = 16 };

void hc_in_parallel(const hc_column *column, int64_t count, hc_work *work, void *context) {
    if (column->is_rehearsal)
        return;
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
    if (layer->potential_owner)
        row->potential = hc_writable_row_in(&layer->potential_owner->potential, row);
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

// The channels that a type wants alone lie `plane` values apart. Otherwise all go into one sum.
static void receive(const hc_layer *layer, int element, int thread, hc_rows drive, int64_t plane) {
    int separate = hc_layer_type_of(layer)->separate_channels;
    memset(drive.values, 0, (size_t)(plane * hc_max(1, separate)) * sizeof *drive.values);
    HC_EACH (const hc_conn, conn, layer->inputs) {
        hc_rows target = drive;
        target.values += separate ? conn->channel * plane : 0;
        for (int arbor = 0; arbor < conn->arbors; arbor++) {
            hc_delivery order = {
                arbor,
                element,
                thread,
                hc_field_of(hc_published(conn->pre, conn->delay_steps[arbor]), element),
                layer->channel_scale[conn->channel],
                target};
            hc_conn_type_of(conn)->deliver(conn, &order);
        }
    }
}

typedef struct {
    hc_layer *layer;
    const hc_tensor *reset;
} update;

static void integrate(const update *job, const hc_row *row) {
    const hc_layer_type *type = hc_layer_type_of(job->layer);
    if (job->reset)
        copy_row(row->potential, hc_row_in(job->reset, row), row);
    if (type->integrate)
        type->integrate(job->layer, row);
    else if (job->layer->init_v && !type->separate_channels)
        copy_row(row->potential, row->drive, row);
}

static void finish_row(const hc_layer *layer, const hc_row *row, int64_t index) {
    activate(layer, row);
    HC_EACH (const hc_probe, probe, layer->probes)
        if (probe->row_sums_are_current)
            probe->row_sums[index] = hc_probe_type_of(probe)->sum_row(probe, row);
}

static void update_rows(void *context, int64_t first, int64_t end, int thread) {
    const update *job = context;
    hc_layer *layer = job->layer;
    const hc_layer_type *type = hc_layer_type_of(layer);
    hc_shape shape = layer->tile.shape;
    float *drive = hc_tensor_write(&layer->object.column->drives[thread]);
    while (first < end) {
        hc_row row = hc_row_at(layer, first);
        int left = (int)hc_min64(end - first, shape.ny - row.y);
        int count = hc_ceil_div(left, hc_ceil_div(left, rows_in_a_tile(shape)));
        int64_t plane = count * row.count;
        receive(layer, row.element, thread, (hc_rows){drive, row.z, row.y, count, shape.nx}, plane);
        for (int i = 0; i < count; i++, first++, row.y++) {
            point_at_data(layer, &row);
            for (int channel = 0; channel < hc_max(1, type->separate_channels); channel++)
                row.channel[channel] = drive + channel * plane + i * row.count;
            integrate(job, &row);
            if (!type->survey)
                finish_row(layer, &row, first);
        }
    }
}

static void finish_rows(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    for (int64_t index = first; index < end; index++) {
        hc_row row = hc_row_at(context, index);
        finish_row(context, &row, index);
    }
}

void hc_activate_tiles(hc_layer *layer) {
    if (hc_layer_type_of(layer)->survey)
        hc_layer_type_of(layer)->survey(layer);
    hc_in_parallel(layer->object.column, hc_row_count(layer->tile.shape), finish_rows, layer);
}

void hc_update_tiles(hc_layer *layer, const hc_tensor *reset) {
    const hc_layer_type *type = hc_layer_type_of(layer);
    if (type->prepare)
        type->prepare(layer);
    HC_EACH (hc_conn, conn, layer->inputs)
        if (hc_conn_type_of(conn)->prepare)
            hc_conn_type_of(conn)->prepare(conn);
    HC_EACH (hc_probe, probe, layer->probes)
        probe->row_sums_are_current = hc_probe_is_due(probe) && !probe->reads_other_layers;
    update job = {layer, reset == &layer->potential ? NULL : reset};
    const hc_column *column = layer->object.column;
    bool exceeds_caches = !column->is_rehearsal && hc_shape_size(layer->tile.shape) >=
                                                       (int64_t)column->threads * CACHED_VALUES;
    if (hc_layer_takes_input(layer))
        (exceeds_caches ? take_turns : hc_in_parallel)(column, hc_row_count(layer->tile.shape),
                                                       update_rows, &job);
    if (type->survey || !hc_layer_takes_input(layer))
        hc_activate_tiles(layer);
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
