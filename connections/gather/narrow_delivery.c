// Gather onto a layer with so few features that most of a vector would be empty. A few neighbouring
// pixels count as one, whose wider window holds zeros where a pixel does not reach. The zeros
// change no sum, but an infinite input makes NaN of all those pixels.
#include "connections/delivery.h"

#include <string.h>

bool hc_choose_narrow(hc_weighted_conn *self) {
    const hc_conn *conn = &self->conn;
    const hc_column *column = conn->object.column;
    hc_geometry window = hc_reverse_geometry(&conn->weights->geometry);
    hc_shape cell = hc_cell_shape(&window);
    hc_axis *axis = &window.axis[HC_X];
    bool can_gain = hc_element_size(cell) == cell.nf && axis->patch > axis->stretch;
    int pixels = can_gain ? hc_max(1, column->kernels->lanes / cell.nf) : 1;
    while (hc_subdomain_of(&column->grid, conn->post->domain).shape.nx % pixels != 0)
        pixels--;
    axis->patch += (pixels - 1) * axis->stretch;
    axis->stretch *= pixels;
    window.pre_features *= pixels;
    self->narrow = (hc_narrow_plan){pixels, window};
    return pixels > 1;
}

static bool allocate(hc_weighted_conn *self) {
    hc_column *column = self->conn.object.column;
    hc_weights *weights = self->conn.weights;
    return hc_form_allocate(weights, &weights->widened, &column->pool,
                            hc_packed_window_size(column->kernels, &self->narrow.window));
}

// Both forms have one vector for each input of the window. What is not copied stays zero.
static void widen(const hc_narrow_plan *self, int64_t lanes, const float *packed, float *wide) {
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

static void prepare(hc_weighted_conn *self) {
    const hc_column *column = self->conn.object.column;
    hc_weights *weights = self->conn.weights;
    if (column->is_dry_run || !hc_form_catches_up(weights, &weights->widened))
        return;
    for (int arbor = 0; arbor < weights->arbors; arbor++)
        widen(&self->narrow, column->kernels->lanes, hc_weights_packed(weights, arbor),
              hc_array_at(&weights->widened.arbors, arbor));
}

static void deliver(const hc_weighted_conn *self, const hc_delivery *order) {
    const float *widened = hc_array_at(&self->conn.weights->widened.arbors, order->arbor);
    hc_rows post = order->post;
    post.nx /= self->narrow.pixels;
    self->conn.object.column->kernels->convolve(&self->narrow.window, widened, order->pre,
                                                order->scale, post);
}

const hc_delivery_method hc_narrow_delivery = {allocate, prepare, deliver};
