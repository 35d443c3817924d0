#include "layers/spiking/gap_strength.h"

#include "column/interface/shift.h"
#include "column/step/threads.h"

// One buffer serves for all delays.
static bool create_ones(hc_history *history, const hc_layer *pre) {
    hc_column *column = pre->object.column;
    hc_shape shape = pre->subdomain.shape;
    hc_tensor *ones = hc_pool_alloc(&column->pool, 1, sizeof *ones);
    *history = (hc_history){.depth = pre->history.depth, .buffer_count = 1, .buffers = ones};
    history->slots = hc_pool_alloc(&column->pool, history->depth, sizeof *history->slots);
    if (!ones || !history->slots || !hc_tensor_create(ones, &column->pool, shape, pre->halo))
        return false;
    hc_point halo = pre->halo;
    hc_fill(hc_tensor_write(ones) + hc_tensor_offset(ones, 0, -halo.z, -halo.y, -halo.x),
            hc_shape_size(hc_shape_with_halo(shape, halo)), 1);
    return true;
}

bool hc_gap_strength_create(hc_gap_strength *strength, hc_layer *layer) {
    strength->layer = layer;
    strength->ones =
        hc_pool_alloc(&layer->object.column->pool, layer->inputs.count + 1, sizeof(hc_history));
    hc_history *next = strength->ones;
    bool ok = next && hc_layer_add_field(layer, "_gapStrength", &strength->values);
    HC_EACH (const hc_conn, conn, layer->inputs)
        ok = ok && (conn->channel != HC_GAP_CHANNEL || create_ones(next++, conn->pre));
    return ok;
}

typedef struct {
    const hc_conn *conn;
    hc_tensor *sums;
} measurement;

static void deliver_ones(void *context, int64_t first, int64_t end, int thread) {
    const measurement *job = context;
    const hc_conn *conn = job->conn;
    for (int64_t index = first; index < end; index++) {
        hc_row row = hc_row_at(conn->post, index);
        hc_delivery order = {
            .element = row.element,
            .thread = thread,
            .pre = hc_field_of(hc_conn_input(conn, 0), row.element),
            .scale = 1,
            .post = {hc_writable_row_in(job->sums, &row), row.z, row.y, 1, job->sums->shape.nx}};
        for (; order.arbor < conn->arbors; order.arbor++)
            hc_conn_type_of(conn)->deliver(conn, &order);
    }
}

void hc_gap_strength_measure(hc_gap_strength *strength) {
    const hc_layer *layer = strength->layer;
    if (strength->is_measured || layer->object.column->is_dry_run)
        return;
    strength->is_measured = true;
    hc_fill(hc_tensor_write(&strength->values), hc_shape_size(layer->subdomain.shape), 0);
    const hc_history *ones = strength->ones;
    HC_EACH (hc_conn, conn, layer->inputs) {
        if (conn->channel != HC_GAP_CHANNEL)
            continue;
        hc_history real = conn->pre->history;
        conn->pre->history = *ones++;
        hc_shift_input(conn);
        if (hc_conn_type_of(conn)->prepare)
            hc_conn_type_of(conn)->prepare(conn);
        hc_parallel_for(layer->object.column, hc_row_count(layer->subdomain.shape), deliver_ones,
                        &(measurement){conn, &strength->values});
        conn->pre->history = real;
    }
}
