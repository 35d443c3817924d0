#include "connections/train/convolution.h"

#include "column/tiles.h"

#include <string.h>

// Of the rows that a thread has convolved and not yet pooled.
enum { SCRATCH_VALUES = 1 << 15, WINOGRAD_PIXELS = 72 };

// Each step transforms the weights anew, which a small output does not repay.
static bool suits_winograd(const hc_convolution *self, hc_shape tile) {
    return hc_is_cube_of_three(&self->conn->weights->geometry) && self->pool == 2 &&
           hc_shape_size(tile) / tile.nf > 64;
}

static bool create_floats(hc_tensor *tensor, hc_pool *pool, int64_t count) {
    hc_shape shape = {
        .nb = 1, .nz = 1, .ny = 1, .nx = (int)(count / HC_TENSOR_SLACK + 1), .nf = HC_TENSOR_SLACK};
    return hc_tensor_create(tensor, pool, shape, (hc_point){.x = 0});
}

// A thread's scratch has the maxima, then their places, then room to compute them.
static int64_t maxima_room(const hc_convolution *self, hc_shape tile) {
    int64_t count = (int64_t)self->rows_at_once * tile.nx * tile.nf;
    return (count / HC_TENSOR_SLACK + 1) * HC_TENSOR_SLACK;
}

bool hc_convolution_allocate(hc_convolution *self, const hc_conn *conn) {
    hc_column *column = conn->object.column;
    hc_pool *pool = &column->pool;
    const hc_geometry *window = &conn->weights->geometry;
    hc_shape tile = hc_tile_of(&column->grid, conn->post->domain).shape;
    int area = self->pool * self->pool;
    self->conn = conn;
    self->by_winograd = suits_winograd(self, tile);
    int rows = self->by_winograd ? WINOGRAD_PIXELS / (2 * tile.nx + 2)
                                 : SCRATCH_VALUES / area / (tile.nx * tile.nf);
    self->rows_at_once = hc_max(1, hc_min(tile.ny, rows));
    int64_t room = maxima_room(self, tile), packed = hc_packed_window_size(column->kernels, window);
    int64_t work = self->by_winograd
                       ? column->kernels->winograd_scratch(window, self->rows_at_once, tile.nx)
                       : area * room;
    self->winners = hc_pool_alloc(pool, hc_shape_size(tile), sizeof *self->winners);
    self->scratch = hc_pool_alloc(pool, column->threads, sizeof *self->scratch);
    bool ok = self->winners && self->scratch && create_floats(&self->packed, pool, packed) &&
              (!self->by_winograd || create_floats(&self->transformed, pool, packed / 9 * 16));
    for (int thread = 0; ok && self->pool > 1 && thread < column->threads; thread++)
        ok = create_floats(&self->scratch[thread], pool, 2 * room + work);
    return ok;
}

static void pack_panels(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    hc_convolution *self = context;
    const hc_kernels *kernels = self->conn->object.column->kernels;
    const hc_weights *weights = self->conn->weights;
    for (int panel = (int)first; panel < end; panel++) {
        hc_pack_window_panel(kernels, &weights->geometry, hc_weights_read(weights, 0), panel,
                             hc_tensor_write(&self->packed));
        if (self->by_winograd)
            kernels->winograd_weights(&weights->geometry, panel, hc_tensor_read(&self->packed),
                                      hc_tensor_write(&self->transformed));
    }
}

void hc_convolution_prepare(hc_convolution *self) {
    const hc_column *column = self->conn->object.column;
    const hc_weights *weights = self->conn->weights;
    if (self->packed_version != weights->version)
        hc_in_parallel(column,
                       hc_ceil_div(weights->geometry.pre_features, column->kernels->panel_width),
                       pack_panels, self);
    self->packed_version = weights->version;
}

static void convolve_directly(const hc_convolution *self, hc_field pre, hc_rows best, float *places,
                              float *work) {
    const hc_kernels *kernels = self->conn->object.column->kernels;
    const hc_geometry *window = &self->conn->weights->geometry;
    int pool = self->pool;
    hc_rows slice = {work, best.z * pool, best.y * pool, best.count * pool, best.nx * pool};
    for (int depth = 0; depth < pool; depth++, slice.z++) {
        memset(work, 0, (size_t)slice.count * slice.nx * window->pre_features * sizeof *work);
        kernels->convolve(window, hc_tensor_read(&self->packed), pre, 1, slice);
        kernels->pool_slice(slice, window->pre_features, pool, depth, best.values, places);
    }
}

static void deliver_pooled(const hc_convolution *self, const hc_delivery *order, hc_rows post) {
    const hc_conn *conn = self->conn;
    const hc_kernels *kernels = conn->object.column->kernels;
    hc_shape tile = conn->post->tile.shape;
    hc_rows best = post;
    best.values = hc_tensor_write(&self->scratch[order->thread]);
    float *places = best.values + maxima_room(self, tile), *work = places + maxima_room(self, tile);
    if (self->by_winograd)
        kernels->winograd_pooled(&conn->weights->geometry, hc_tensor_read(&self->transformed),
                                 order->pre, best, places, work);
    else
        convolve_directly(self, order->pre, best, places, work);
    int64_t count = (int64_t)post.count * tile.nx * tile.nf;
    int64_t row = ((int64_t)order->element * tile.nz + post.z) * tile.ny + post.y;
    uint8_t *restrict winners = self->winners + row * tile.nx * tile.nf;
    kernels->add_scaled(count, order->scale, best.values, post.values);
    for (int64_t i = 0; i < count; i++)
        winners[i] = (uint8_t)(int)places[i];
}

void hc_convolution_deliver(const hc_convolution *self, const hc_delivery *order) {
    const hc_geometry *window = &self->conn->weights->geometry;
    hc_rows post = order->post;
    if (self->pool == 1)
        self->conn->object.column->kernels->convolve(window, hc_tensor_read(&self->packed),
                                                     order->pre, order->scale, post);
    for (int done = 0; self->pool > 1 && done < post.count; done += self->rows_at_once)
        deliver_pooled(self, order,
                       (hc_rows){post.values + (int64_t)done * post.nx * window->pre_features,
                                 post.z, post.y + done,
                                 hc_min(self->rows_at_once, post.count - done), post.nx});
}
