#include "connections/gather/strip_delivery.h"

// For one batch element. Below this a step is too short for the gain to show.
enum { FEWEST_PRODUCTS = 1 << 21 };

// Strips share their rounding among four rows, so a sum that should be exactly 0 or exactly at a
// threshold may not be. Only a layer that converges by iteration is indifferent to that.
void hc_strips_choose(hc_strip_delivery *self, hc_conn *conn) {
    const hc_geometry *geometry = &conn->weights->geometry;
    int64_t products = hc_product(hc_element_size(conn->pre->domain.shape),
                                  hc_element_size(hc_patch_shape(geometry)));
    self->is_chosen = conn->post->is_solver && products >= FEWEST_PRODUCTS &&
                      conn->post->domain.shape.ny >= HC_STRIP_ROWS &&
                      hc_plan_strips(geometry, &self->plan);
    if (self->is_chosen)
        conn->post->row_group = HC_STRIP_ROWS;
}

bool hc_strips_allocate(hc_strip_delivery *self, const hc_conn *conn) {
    hc_column *column = conn->object.column;
    int nx = hc_tile_of(&column->grid, conn->post->domain).shape.nx;
    return hc_arrays_create(&self->weights, &column->pool, conn->arbors,
                            hc_strip_weights_size(column->kernels, &self->plan)) &&
           hc_arrays_create(&self->scratch, &column->pool, column->threads,
                            column->kernels->strip_scratch(&self->plan, nx));
}

void hc_strips_prepare(hc_strip_delivery *self, const hc_conn *conn) {
    const hc_column *column = conn->object.column;
    if (self->version == conn->weights->version || column->is_rehearsal)
        return;
    self->version = conn->weights->version;
    for (int arbor = 0; arbor < conn->arbors; arbor++)
        hc_transform_for_strips(column->kernels, &self->plan,
                                hc_weights_packed(conn->weights, arbor),
                                hc_array_at(&self->weights, arbor));
}

void hc_strips_deliver(const hc_strip_delivery *self, const hc_conn *conn,
                       const hc_delivery *order) {
    conn->object.column->kernels->gather_strips(
        &self->plan, hc_array_at(&self->weights, order->arbor), order->pre, order->scale,
        order->post, conn->post->tile.shape.ny, hc_array_at(&self->scratch, order->thread));
}
