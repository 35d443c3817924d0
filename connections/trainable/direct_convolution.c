// Any convolution, by gather. A thread convolves a few rows at a time and pools them.
#include "column/step/threads.h"
#include "connections/trainable/convolution.h"

#include <string.h>

// Of the rows that a thread has convolved and not yet pooled.
enum { SCRATCH_VALUES = 1 << 15 };

static int rows_at_once(const hc_convolution *self, hc_shape subdomain) {
    int rows = SCRATCH_VALUES / (self->pool * self->pool) / (subdomain.nx * subdomain.nf);
    return hc_max(1, hc_min(subdomain.ny, rows));
}

// A thread's scratch has the maxima, then their places, then room to compute them.
static int64_t maxima_room(const hc_convolution *self, hc_shape subdomain) {
    int64_t count = (int64_t)rows_at_once(self, subdomain) * subdomain.nx * subdomain.nf;
    return (count / HC_TENSOR_SLACK + 1) * HC_TENSOR_SLACK;
}

static bool allocate(hc_convolution *self, int64_t *scratch) {
    hc_column *column = self->conn->object.column;
    hc_shape subdomain = hc_subdomain_of(&column->grid, self->conn->post->domain).shape;
    *scratch = self->pool == 1 ? 0 : (2 + self->pool * self->pool) * maxima_room(self, subdomain);
    return hc_form_allocate(self->conn->weights, &self->arranged, &column->pool,
                            hc_packed_window_size(column->kernels, &self->conn->weights->geometry));
}

static void pack_panels(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    hc_convolution *self = context;
    const hc_weights *weights = self->conn->weights;
    for (int panel = (int)first; panel < end; panel++)
        hc_pack_window_panel(self->conn->object.column->kernels, &weights->geometry,
                             hc_weights_read(weights, 0), panel,
                             hc_tensor_write(&self->arranged.arbors));
}

static void arrange_weights(hc_convolution *self) {
    const hc_column *column = self->conn->object.column;
    int features = self->conn->weights->geometry.pre_features;
    hc_parallel_for(column, hc_ceil_div(features, column->kernels->panel_width), pack_panels, self);
}

static void find_maxima(const hc_convolution *self, hc_field pre, hc_rows best, float *places,
                        float *work) {
    const hc_kernels *kernels = self->conn->object.column->kernels;
    const hc_geometry *window = &self->conn->weights->geometry;
    int pool = self->pool;
    hc_rows slice = {work, best.z * pool, best.y * pool, best.count * pool, best.nx * pool};
    for (int depth = 0; depth < pool; depth++, slice.z++) {
        memset(work, 0, (size_t)slice.count * slice.nx * window->pre_features * sizeof *work);
        kernels->convolve(window, hc_tensor_read(&self->arranged.arbors), pre, 1, slice);
        kernels->pool_slice(slice, window->pre_features, pool, depth, best.values, places);
    }
}

static void deliver_pooled(const hc_convolution *self, const hc_delivery *order, hc_rows post) {
    hc_shape subdomain = self->conn->post->subdomain.shape;
    hc_rows best = post;
    best.values = hc_array_at(&self->scratch, order->thread);
    float *places = best.values + maxima_room(self, subdomain);
    find_maxima(self, order->pre, best, places, places + maxima_room(self, subdomain));
    int64_t count = (int64_t)post.count * subdomain.nx * subdomain.nf;
    int64_t row = ((int64_t)order->element * subdomain.nz + post.z) * subdomain.ny + post.y;
    uint8_t *restrict winners = self->winners + row * subdomain.nx * subdomain.nf;
    self->conn->object.column->kernels->add_scaled(count, order->scale, best.values, post.values);
    for (int64_t i = 0; i < count; i++)
        winners[i] = (uint8_t)(int)places[i];
}

static void deliver(const hc_convolution *self, const hc_delivery *order) {
    const hc_kernels *kernels = self->conn->object.column->kernels;
    const hc_geometry *window = &self->conn->weights->geometry;
    hc_rows post = order->post;
    int64_t features = window->pre_features;
    int step = rows_at_once(self, self->conn->post->subdomain.shape);
    if (self->pool == 1)
        kernels->convolve(window, hc_tensor_read(&self->arranged.arbors), order->pre, order->scale,
                          post);
    for (int done = 0; self->pool > 1 && done < post.count; done += step)
        deliver_pooled(self, order,
                       (hc_rows){post.values + features * done * post.nx, post.z, post.y + done,
                                 hc_min(step, post.count - done), post.nx});
    for (int64_t pixel = 0; pixel < (int64_t)post.count * post.nx; pixel++)
        kernels->add_scaled(features, order->scale, hc_convolution_bias(self),
                            post.values + pixel * features);
}

const hc_convolution_method hc_direct_convolution = {allocate, arrange_weights, NULL, deliver};
