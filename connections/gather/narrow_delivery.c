#include "connections/gather/narrow_delivery.h"

#include <string.h>

bool hc_narrow_allocate(hc_narrow_delivery *self, const hc_conn *conn) {
    hc_column *column = conn->object.column;
    hc_geometry *window = &self->window;
    *window = hc_reverse_geometry(&conn->weights->geometry);
    hc_shape cell = hc_cell_shape(window),
             tile = hc_tile_of(&column->grid, conn->post->domain).shape;
    hc_axis *axis = &window->axis[HC_X];
    bool can_gain = hc_element_size(cell) == cell.nf && axis->patch > axis->stretch;
    self->pixels = can_gain ? hc_max(1, column->kernels->lanes / cell.nf) : 1;
    while (tile.nx % self->pixels != 0)
        self->pixels--;
    axis->patch += (self->pixels - 1) * axis->stretch;
    axis->stretch *= self->pixels;
    window->pre_features *= self->pixels;
    return self->pixels == 1 || hc_arrays_create(&self->weights, &column->pool, conn->arbors,
                                                 hc_packed_window_size(column->kernels, window));
}

// Both forms have one vector for each input of the window. What is not copied stays zero.
static void widen(const hc_narrow_delivery *self, int64_t lanes, const float *packed, float *wide) {
    hc_shape window = hc_patch_shape(&self->window);
    int features = self->window.pre_features / self->pixels;
    int64_t shift = (int64_t)self->window.axis[HC_X].stretch / self->pixels * window.nf;
    int64_t wide_run = (int64_t)window.nx * window.nf, run = wide_run - (self->pixels - 1) * shift;
    for (int64_t row = 0; row < (int64_t)window.nz * window.ny; row++)
        for (int64_t input = 0; input < run; input++, packed += lanes)
            for (int64_t pixel = 0; pixel < self->pixels; pixel++)
                memcpy(wide + (row * wide_run + input + pixel * shift) * lanes + pixel * features,
                       packed, (size_t)features * sizeof *wide);
}

void hc_narrow_prepare(hc_narrow_delivery *self, const hc_conn *conn) {
    const hc_column *column = conn->object.column;
    if (self->version == conn->weights->version || column->is_rehearsal)
        return;
    self->version = conn->weights->version;
    for (int arbor = 0; arbor < conn->arbors; arbor++)
        widen(self, column->kernels->lanes, hc_weights_packed(conn->weights, arbor),
              hc_array_at(&self->weights, arbor));
}

void hc_narrow_deliver(const hc_narrow_delivery *self, const hc_conn *conn,
                       const hc_delivery *order) {
    hc_rows post = order->post;
    post.nx /= self->pixels;
    conn->object.column->kernels->convolve(&self->window, hc_array_at(&self->weights, order->arbor),
                                           order->pre, order->scale, post);
}
