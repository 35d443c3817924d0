#include "column/step/tiles.h"

#include "column/interface/shift.h"

#include <string.h>

// Small enough that drive, potential and activity stay in a core's own cache beside the weights.
enum { TILE_VALUES = 1 << 14 };
// How far a connection's wish for more rows is met.
enum { MOST_TILE_VALUES = 1 << 19 };
// A thread's share of a layer that is this large is out of its cache by the next step anyway.
enum { CACHED_VALUES = 1 << 18 };

// What all inputs of a layer ask for together. Its inner rows are those that can be updated while
// the halo that is in flight travels.
static hc_tiling tiling_of(const hc_layer *layer) {
    hc_tiling all = {.row_multiple = 1, .inner_rows = {0, layer->subdomain.shape.ny}};
    HC_EACH (const hc_conn, conn, layer->inputs) {
        const hc_conn_type *type = hc_conn_type_of(conn);
        hc_tiling own = type->tiling ? type->tiling(conn) : (hc_tiling){0};
        all.row_multiple = hc_max(all.row_multiple, own.row_multiple);
        all.wanted_rows = hc_max(all.wanted_rows, own.wanted_rows);
        all.sets_potential |= own.sets_potential;
        if (conn == layer->inputs.items[0])
            all.can_overwrite = own.can_overwrite && !hc_layer_type_of(layer)->separate_channels;
        if (conn->shifted)
            own.inner_rows = (hc_span){0, 0};
        if (conn->pre == layer->object.column->halo_in_flight)
            all.inner_rows = (hc_span){hc_max(all.inner_rows.first, own.inner_rows.first),
                                       hc_min(all.inner_rows.end, own.inner_rows.end)};
    }
    return all;
}

// A group is `row_multiple` rows.
static int groups_in_a_tile(const hc_layer *layer, const hc_tiling *tiling) {
    hc_shape shape = layer->subdomain.shape;
    int row = hc_max(1, shape.nx * shape.nf);
    int rows = hc_max(TILE_VALUES / row, hc_min(tiling->wanted_rows, MOST_TILE_VALUES / row));
    return hc_max(1, hc_ceil_div(hc_min(shape.ny, rows), tiling->row_multiple));
}

int64_t hc_tile_capacity(const hc_layer *layer) {
    hc_shape shape = layer->subdomain.shape;
    hc_tiling tiling = tiling_of(layer);
    return (int64_t)hc_min(shape.ny, groups_in_a_tile(layer, &tiling) * tiling.row_multiple) *
           shape.nx * shape.nf;
}

static void copy_row(float *to, const float *from, const hc_row *row) {
    // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): only layers with a V get here
    memcpy(to, from, (size_t)row->count * sizeof *to);
}

static void charge(const hc_object *object, int thread) {
    if (thread == 0)
        hc_charge(&object->column->profile, (hc_cost *)&object->cost);
}

// The channels that a type wants alone lie `plane` values apart. Otherwise all go into one sum.
static void receive(const hc_layer *layer, int element, int thread, hc_rows drive, int64_t plane,
                    bool overwrites) {
    int separate = hc_layer_type_of(layer)->separate_channels;
    if (!overwrites)
        memset(drive.values, 0, (size_t)(plane * hc_max(1, separate)) * sizeof *drive.values);
    HC_EACH (const hc_conn, conn, layer->inputs) {
        hc_delivery order = {.element = element,
                             .thread = thread,
                             .scale = layer->channel_scale[conn->channel],
                             .post = drive};
        order.post.values += separate ? conn->channel * plane : 0;
        charge(&conn->object, thread);
        for (; order.arbor < conn->arbors; order.arbor++, overwrites = false) {
            order.pre = hc_field_of(hc_conn_input(conn, order.arbor), element);
            order.overwrites = overwrites;
            hc_conn_type_of(conn)->deliver(conn, &order);
        }
    }
    charge(&layer->object, thread);
}

// In each of some slices of every element, it takes a span of the groups of rows, less a span
// within that.
typedef struct {
    hc_layer *layer;
    const hc_tensor *reset;
    hc_tiling tiling;
    hc_span slices, groups, left_out;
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

static void finish_row(void *context, const hc_row *row) {
    const hc_layer *layer = context;
    if (hc_layer_type_of(layer)->activate)
        hc_layer_type_of(layer)->activate(layer, row);
    else
        copy_row(row->activity, row->potential, row);
    HC_EACH (hc_probe, probe, layer->probes)
        if (probe->row_sums_are_current)
            hc_probe_take_row(probe, row);
}

static bool has_pre_pass(const hc_layer *layer) {
    return hc_layer_type_of(layer)->pre_pass && !layer->skips_pre_pass;
}

static void survey_row(void *context, const hc_row *row) {
    const hc_layer *layer = context;
    if (hc_layer_type_of(layer)->survey)
        hc_layer_type_of(layer)->survey(layer, row);
}

static void update_tile(const update *job, int64_t slice, hc_span groups, int thread) {
    hc_layer *layer = job->layer;
    const hc_layer_type *type = hc_layer_type_of(layer);
    hc_shape shape = layer->subdomain.shape;
    float *drive = hc_array_at(&layer->object.column->drives, thread);
    int64_t index = slice * shape.ny + (int64_t)groups.first * job->tiling.row_multiple;
    hc_row row = hc_row_at(layer, index);
    row.thread = thread;
    int count = hc_min(shape.ny, groups.end * job->tiling.row_multiple) - row.y;
    int64_t plane = count * row.count;
    receive(layer, row.element, thread, (hc_rows){drive, row.z, row.y, count, shape.nx}, plane,
            job->tiling.can_overwrite);
    for (int i = 0; i < count; i++, row.y++, row.index++) {
        hc_point_row_at_data(layer, &row);
        for (int channel = 0; channel < hc_max(1, type->separate_channels); channel++)
            row.channel[channel] = drive + channel * plane + i * row.count;
        if (row.potential && row.potential == row.activity) // V is not kept, so it needs no copy
            row.potential = drive + i * row.count;
        else
            integrate(job, &row);
        (has_pre_pass(layer) ? survey_row : finish_row)(layer, &row);
    }
}

static int groups_in_a_slice(const update *job) {
    return job->groups.end - job->groups.first - (job->left_out.end - job->left_out.first);
}

static void update_groups(void *context, int64_t first, int64_t end, int thread) {
    const update *job = context;
    for (int count; first < end; first += count) {
        int group = job->groups.first + (int)(first % groups_in_a_slice(job));
        int limit = group < job->left_out.first ? job->left_out.first : job->groups.end;
        if (group >= job->left_out.first)
            group += job->left_out.end - job->left_out.first;
        int left = (int)hc_min64(end - first, limit - group);
        count = hc_ceil_div(left, hc_ceil_div(left, groups_in_a_tile(job->layer, &job->tiling)));
        int64_t index = first / groups_in_a_slice(job),
                slices = job->slices.end - job->slices.first;
        int64_t slice =
            index / slices * job->layer->subdomain.shape.nz + job->slices.first + index % slices;
        update_tile(job, slice, (hc_span){group, group + count}, thread);
    }
}

static void run_update(update job) {
    const hc_column *column = job.layer->object.column;
    hc_shape shape = job.layer->subdomain.shape;
    int64_t count =
        (int64_t)shape.nb * (job.slices.end - job.slices.first) * groups_in_a_slice(&job);
    bool exceeds_caches = hc_shape_size(shape) >= (int64_t)column->threads * CACHED_VALUES;
    if (count > 0 && exceeds_caches)
        hc_parallel_for_dynamic(column, count, groups_in_a_tile(job.layer, &job.tiling),
                                update_groups, &job);
    else if (count > 0)
        hc_parallel_for(column, count, update_groups, &job);
}

// The groups of rows that can be updated while a halo is on its way; {0, 0} if there are none. With
// several columns of ranks, every row needs the halo.
static hc_span inner_groups(const hc_layer *layer, const hc_tiling *tiling) {
    const hc_column *column = layer->object.column;
    if (!column->halo_in_flight || column->grid.size.x > 1 || column->grid.slice.size == 1 ||
        hc_layer_type_of(layer)->prepare)
        return (hc_span){0, 0};
    hc_span groups = {hc_ceil_div(tiling->inner_rows.first, tiling->row_multiple),
                      tiling->inner_rows.end / tiling->row_multiple};
    return groups.first < groups.end ? groups : (hc_span){0, 0};
}

static bool reads(const hc_layer *layer, const hc_layer *pre) {
    HC_EACH (const hc_conn, conn, layer->inputs)
        if (conn->pre == pre)
            return true;
    return false;
}

// The slices in which those rows can. They lie further from the neighbouring planes of ranks than
// the halo is deep. At the layer's edge a rank fills the halo by itself, as it does for rows.
static hc_span inner_slices(const hc_layer *layer) {
    const hc_layer *sender = layer->object.column->halo_in_flight;
    hc_span slices = {0, layer->subdomain.shape.nz};
    if (layer->object.column->grid.size.z == 1 || !reads(layer, sender))
        return slices;
    hc_box own = sender->subdomain;
    int whole = sender->domain.shape.nz;
    int margin = (int)(((int64_t)sender->halo.z * layer->domain.shape.nz + whole - 1) / whole);
    bool fills_edges = !sender->periodic && own.shape.nz >= sender->halo.z;
    if (!fills_edges || own.origin.z > 0)
        slices.first += margin;
    if (!fills_edges || own.origin.z + own.shape.nz < whole)
        slices.end -= margin;
    return slices.first < slices.end ? slices : (hc_span){0, 0};
}

static void finish_rows(hc_layer *layer) {
    if (has_pre_pass(layer))
        hc_layer_type_of(layer)->pre_pass(layer);
    hc_for_each_row(layer, finish_row, layer);
}

void hc_activate_tiles(hc_layer *layer) {
    if (has_pre_pass(layer) && hc_layer_type_of(layer)->survey)
        hc_for_each_row(layer, survey_row, layer);
    finish_rows(layer);
}

static void prepare(hc_layer *layer) {
    if (hc_layer_type_of(layer)->prepare)
        hc_layer_type_of(layer)->prepare(layer);
    HC_EACH (hc_conn, conn, layer->inputs) {
        charge(&conn->object, 0);
        hc_conn_count_passes(conn, 1);
        hc_shift_input(conn);
        if (hc_conn_type_of(conn)->prepare)
            hc_conn_type_of(conn)->prepare(conn);
    }
    charge(&layer->object, 0);
    HC_EACH (hc_probe, probe, layer->probes) {
        probe->row_sums_are_current = false;
        if (hc_probe_is_due(probe) && !probe->reads_other_layers)
            hc_probe_begin_sums(probe);
    }
}

void hc_update_tiles(hc_layer *layer, const hc_tensor *reset) {
    hc_column *column = layer->object.column;
    column->profile.streamed += 3 * (double)hc_shape_size(layer->subdomain.shape);
    hc_tiling tiling = tiling_of(layer);
    bool takes_input = hc_layer_takes_input(layer) && !tiling.sets_potential;
    hc_span inner = takes_input ? inner_groups(layer, &tiling) : (hc_span){0, 0};
    hc_span all = {0, hc_ceil_div(layer->subdomain.shape.ny, tiling.row_multiple)};
    int nz = layer->subdomain.shape.nz;
    hc_span slices = inner.end > 0 ? inner_slices(layer) : (hc_span){0, 0};
    if (slices.end == 0)
        hc_await_halo(column);
    hc_row_pass next = {layer, has_pre_pass(layer) ? survey_row : finish_row, layer};
    bool is_on_offer = hc_layer_type_of(layer)->takes_parts_of_rows && layer->probes.count == 0;
    layer->after_potential = is_on_offer ? &next : NULL;
    prepare(layer);
    layer->after_potential = NULL;
    reset = reset == &layer->potential ? NULL : reset;
    run_update((update){layer, reset, tiling, slices, inner});
    hc_await_halo(column);
    if (takes_input) {
        run_update((update){layer, reset, tiling, {0, slices.first}, all});
        run_update((update){layer, reset, tiling, slices, all, inner});
        run_update((update){layer, reset, tiling, {slices.end, nz}, all});
    }
    if (!takes_input && !next.is_taken)
        hc_activate_tiles(layer);
    else if (has_pre_pass(layer))
        finish_rows(layer);
}
