// Delivery of shared weights by strips (kernels/strips.h), which is what drives a large LCA layer.
#include "connections/delivery.h"

// For one batch element. Below this a step is too short for the gain to show.
enum { FEWEST_PRODUCTS = 1 << 21 };

// Strips share their rounding among four rows, so a sum that should be exactly 0 or exactly at a
// threshold may not be. Only a layer that converges by iteration is indifferent to that.
bool hc_choose_strips(hc_weighted_conn *self) {
    hc_layer *post = self->conn.post;
    const hc_geometry *geometry = &self->conn.weights->geometry;
    int64_t products = hc_product(hc_element_size(self->conn.pre->domain.shape),
                                  hc_element_size(hc_patch_shape(geometry)));
    if (!post->is_solver || products < FEWEST_PRODUCTS || post->domain.shape.ny < HC_STRIP_ROWS ||
        !hc_plan_strips(geometry, &self->strips))
        return false;
    post->row_group = HC_STRIP_ROWS;
    self->conn.can_overwrite = true;
    return true;
}

static bool allocate(hc_weighted_conn *self) {
    hc_column *column = self->conn.object.column;
    hc_weights *weights = self->conn.weights;
    int nx = hc_subdomain_of(&column->grid, self->conn.post->domain).shape.nx;
    return hc_form_allocate(weights, &weights->for_strips, &column->pool,
                            hc_strip_weights_size(column->kernels, &self->strips)) &&
           hc_arrays_create(&self->scratch, &column->pool, column->threads,
                            column->kernels->strip_scratch(&self->strips, nx));
}

static void prepare(hc_weighted_conn *self) {
    const hc_column *column = self->conn.object.column;
    hc_weights *weights = self->conn.weights;
    if (column->is_dry_run || !hc_form_catches_up(weights, &weights->for_strips))
        return;
    for (int arbor = 0; arbor < weights->arbors; arbor++)
        hc_transform_for_strips(column->kernels, &self->strips, hc_weights_packed(weights, arbor),
                                hc_array_at(&weights->for_strips.arbors, arbor));
}

static void deliver(const hc_weighted_conn *self, const hc_delivery *order) {
    const hc_conn *conn = &self->conn;
    conn->object.column->kernels->gather_strips(
        &self->strips, hc_array_at(&conn->weights->for_strips.arbors, order->arbor), order->pre,
        order->scale, order->post, order->overwrites, conn->post->subdomain.shape.ny,
        hc_array_at(&self->scratch, order->thread));
}

const hc_delivery_method hc_strip_delivery = {allocate, prepare, deliver};
