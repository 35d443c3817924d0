#include "connections/delivery.h"

// What the choice of kernel assumes of a layer that is marked sparse.
static const double SPARSE_DENSITY = 0.1;
// Scatter searches a pre row again for each tile that its patches reach, so tiles must be tall.
static const int64_t PATCHES_A_TILE = 4;

static void scatter(const hc_weighted_conn *self, const hc_delivery *order) {
    const hc_weights *weights = self->conn.weights;
    self->conn.object.column->kernels->scatter(&weights->geometry,
                                               hc_weights_read(weights, order->arbor), order->pre,
                                               order->scale, order->post);
}

static void gather(const hc_weighted_conn *self, const hc_delivery *order) {
    const hc_weights *weights = self->conn.weights;
    self->conn.object.column->kernels->gather(&weights->geometry,
                                              hc_weights_packed(weights, order->arbor), order->pre,
                                              order->scale, order->post);
}

static bool narrow_if_that_gains(hc_weighted_conn *self) {
    if (!hc_choose_narrow(self))
        return true;
    self->delivery = &hc_narrow_delivery;
    return self->delivery->allocate(self);
}

static bool allocate_inbox(hc_weighted_conn *self) {
    return hc_inbox_allocate(&self->inbox, &self->conn);
}

static void spread_patches(hc_weighted_conn *self) {
    hc_spread_patches(&self->inbox);
}

static void release(hc_weighted_conn *self) {
    (self->prefers_gather ? hc_release_from_post : hc_release_from_pre)(&self->inbox);
}

static void empty_inbox(const hc_weighted_conn *self, const hc_delivery *order) {
    hc_inbox_deliver(&self->inbox, order);
}

static const hc_delivery_method by_scatter = {NULL, NULL, scatter},
                                by_gather = {narrow_if_that_gains, NULL, gather},
                                by_patches = {allocate_inbox, spread_patches, empty_inbox},
                                by_release = {allocate_inbox, release, empty_inbox};

const hc_delivery_method *hc_choose_delivery(hc_weighted_conn *self, bool is_stochastic) {
    hc_conn *conn = &self->conn;
    hc_weights *weights = conn->weights;
    if (is_stochastic)
        return &by_release;
    if (weights->per_neuron || hc_joins_broadcast_layer(weights))
        return &by_patches;
    conn->reads_by_rows = true;
    double density = conn->pre->sparse && !self->prefers_gather ? SPARSE_DENSITY : 1;
    if (!hc_gather_is_faster(conn->object.column->kernels, &weights->geometry, density)) {
        int rows = (int)hc_min64(conn->post->domain.shape.ny,
                                 PATCHES_A_TILE * weights->geometry.axis[HC_Y].patch);
        conn->post->tile_rows = hc_max(conn->post->tile_rows, rows);
        return &by_scatter;
    }
    weights->needs_packing = true;
    return hc_choose_strips(self) ? &hc_strip_delivery : &by_gather;
}
