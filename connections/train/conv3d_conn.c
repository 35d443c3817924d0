// Convolution, bias and max-pool in one. A thread convolves a few rows of one slice at a time, so
// the unpooled output never exists: only each maximum and its place are kept.
#include "column/tiles.h"
#include "connections/train/trainable.h"

#include <string.h>

// Of the rows that a thread has convolved and not yet pooled.
enum { SCRATCH_VALUES = 1 << 15, LARGEST_SIZE = 1 << 10 };

typedef struct {
    hc_trainable base;
    int stride, pool;
    hc_tensor packed;
    int64_t packed_version;
    int rows_at_once;  // pooled ones
    hc_tensor scratch; // a batch element for each thread
    uint8_t *winners;  // for each post neuron of the tile
} conv3d_conn;

#define FIELD(member) HC_FIELD(conv3d_conn, member)
#define SIZE .number = 3, HC_BETWEEN(1, LARGEST_SIZE)

static const hc_param params[] = {
    HC_INCLUDE(hc_trainable_head_params),
    {"nxp", FIELD(base.base.patch.nx), SIZE, .help = "the kernel's width in pre neurons, odd"},
    {"nyp", FIELD(base.base.patch.ny), SIZE, .help = "its height, odd"},
    {"nzp", FIELD(base.base.patch.nz), SIZE, .help = "its depth, odd"},
    {"stride", FIELD(stride), .number = 1, HC_BETWEEN(1, LARGEST_SIZE),
     .help = "on all three axes"},
    {"maxPoolSize", FIELD(pool), .number = 1, HC_BETWEEN(1, HC_LARGEST_POOL),
     .help = "the side of the blocks whose maximum is delivered"},
    HC_INCLUDE(hc_trainable_tail_params),
    HC_END,
};

static const hc_geometry *window_of(const conv3d_conn *self) {
    return &self->base.weights.values.geometry;
}

// TensorFlow's `same` padding: where it is uneven, the larger part is at the end.
static bool resolve_axis(conv3d_conn *self, int axis, hc_point *halo) {
    static const char *const sizes[] = {[HC_Z] = "nzp", [HC_Y] = "nyp", [HC_X] = "nxp"};
    const hc_conn *conn = (hc_conn *)self;
    hc_shape pre = conn->pre->domain.shape, post = conn->post->domain.shape;
    int size = self->base.base.patch.extent[axis], padding = hc_max(0, size - self->stride);
    if (size % 2 == 0)
        return hc_fail_at(&conn->object, sizes[axis], "%s is %d, but must be odd", sizes[axis],
                          size);
    if ((int64_t)post.extent[axis] * self->stride * self->pool != pre.extent[axis])
        return hc_fail_at(
            &conn->object, NULL,
            "stride = %d and maxPoolSize = %d need %s to be %d times smaller than %s on "
            "each axis, but it is %s against %s",
            self->stride, self->pool, conn->post->object.name, self->stride * self->pool,
            conn->pre->object.name, hc_format_shape(post).text, hc_format_shape(pre).text);
    self->base.weights.values.geometry.axis[axis] = (hc_axis){1, self->stride, size, padding / 2};
    halo->at[axis] = padding - padding / 2;
    return true;
}

static bool resolve(hc_object *object) {
    conv3d_conn *self = (conv3d_conn *)object;
    hc_layer *pre = ((hc_conn *)object)->pre, *post = ((hc_conn *)object)->post;
    if (pre->domain.replicated || post->domain.replicated)
        return hc_fail_at(object, NULL,
                          "a layer with broadcastFlag takes a DenseConn, not a Conv3DConn");
    if (pre->mirror || pre->border_value != 0 || pre->fills_border)
        return hc_fail_at(
            object, "preLayerName",
            "it pads with zeros, so %s must leave mirrorBCflag, valueBC, padValue and "
            "useInputBCflag at their defaults",
            pre->object.name);
    hc_point halo;
    for (int axis = 0; axis < HC_AXES; axis++)
        if (!resolve_axis(self, axis, &halo))
            return false;
    hc_layer_claim_halo(pre, halo);
    hc_parameter *weights = &self->base.weights;
    hc_shape kernel = self->base.base.patch;
    weights->values.geometry.pre_features = post->domain.shape.nf;
    weights->values.geometry.post_features = pre->domain.shape.nf;
    weights->npy_shape = (hc_npy_shape){
        5, {kernel.nz, kernel.ny, kernel.nx, pre->domain.shape.nf, post->domain.shape.nf}};
    weights->npy_is_transposed = true;
    return hc_trainable_resolve(&self->base);
}

static bool allocate(hc_object *object) {
    conv3d_conn *self = (conv3d_conn *)object;
    hc_column *column = object->column;
    hc_shape tile = hc_tile_of(&column->grid, ((hc_conn *)object)->post->domain).shape;
    int area = self->pool * self->pool, lanes = column->kernels->lanes;
    self->rows_at_once = hc_max(1, hc_min(tile.ny, SCRATCH_VALUES / area / (tile.nx * tile.nf)));
    // In units of the pooled rows: the convolved rows, then the maxima, then their places.
    hc_shape scratch = {.nb = column->threads,
                        .nz = area + 2,
                        .ny = self->rows_at_once,
                        .nx = tile.nx,
                        .nf = tile.nf};
    hc_shape packed = {.nb = 1,
                       .nz = 1,
                       .ny = 1,
                       .nf = lanes,
                       .nx =
                           (int)(hc_packed_window_size(column->kernels, window_of(self)) / lanes)};
    self->winners = hc_pool_alloc(&column->pool, hc_shape_size(tile), sizeof *self->winners);
    return self->winners && hc_trainable_allocate(&self->base) &&
           hc_tensor_create(&self->scratch, &column->pool, scratch, (hc_point){.x = 0}) &&
           hc_tensor_create(&self->packed, &column->pool, packed, (hc_point){.x = 0});
}

static void pack_panels(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    conv3d_conn *self = context;
    const hc_conn *conn = context;
    for (int64_t panel = first; panel < end; panel++)
        hc_pack_window_panel(conn->object.column->kernels, window_of(self),
                             hc_weights_read(conn->weights, 0), (int)panel,
                             hc_tensor_write(&self->packed));
}

static void prepare(hc_conn *conn) {
    conv3d_conn *self = (conv3d_conn *)conn;
    const hc_column *column = conn->object.column;
    if (self->packed_version != conn->weights->version)
        hc_in_parallel(column,
                       hc_ceil_div(window_of(self)->pre_features, column->kernels->panel_width),
                       pack_panels, self);
    self->packed_version = conn->weights->version;
}

static void convolve_and_pool(conv3d_conn *self, const hc_delivery *order, hc_rows post) {
    const hc_conn *conn = (hc_conn *)self;
    const hc_kernels *kernels = conn->object.column->kernels;
    int pool = self->pool, features = window_of(self)->pre_features;
    int64_t count = (int64_t)post.count * post.nx * features;
    hc_rows slice = {hc_tensor_write(&self->scratch) + order->thread * self->scratch.stride_b,
                     post.z * pool, post.y * pool, post.count * pool, post.nx * pool};
    float *best = slice.values + count * pool * pool, *places = best + count;
    for (int depth = 0; depth < pool; depth++, slice.z++) {
        memset(slice.values, 0, (size_t)(best - slice.values) * sizeof *best);
        kernels->convolve(window_of(self), hc_tensor_read(&self->packed), order->pre, 1, slice);
        kernels->pool_slice(slice, features, pool, depth, best, places);
    }
    kernels->add_scaled(count, order->scale, best, post.values);
    hc_shape tile = conn->post->tile.shape;
    int64_t row = ((int64_t)order->element * tile.nz + post.z) * tile.ny + post.y;
    uint8_t *winners = self->winners + row * post.nx * features;
    for (int64_t i = 0; i < count; i++)
        winners[i] = (uint8_t)(int)places[i];
}

// Each thread writes only its own scratch, and the winners of its own rows.
static void deliver(const hc_conn *conn, const hc_delivery *order) {
    conv3d_conn *self = (conv3d_conn *)conn;
    const hc_kernels *kernels = conn->object.column->kernels;
    hc_rows post = order->post;
    int64_t features = window_of(self)->pre_features;
    if (self->pool == 1)
        kernels->convolve(window_of(self), hc_tensor_read(&self->packed), order->pre, order->scale,
                          post);
    for (int done = 0; self->pool > 1 && done < post.count; done += self->rows_at_once)
        convolve_and_pool(self, order,
                          (hc_rows){post.values + done * features * post.nx, post.z, post.y + done,
                                    hc_min(self->rows_at_once, post.count - done), post.nx});
    for (int64_t pixel = 0; self->base.has_bias && pixel < (int64_t)post.count * post.nx; pixel++)
        kernels->add_scaled(features, order->scale, hc_weights_read(&self->base.bias.values, 0),
                            post.values + pixel * features);
}

static hc_pooled_gradient gradient_of(const hc_backward *job, int element) {
    const conv3d_conn *self = (conv3d_conn *)job->conn;
    hc_shape tile = job->post->shape;
    return (hc_pooled_gradient){window_of(self),
                                self->pool,
                                {.z = tile.nz, .y = tile.ny, .x = tile.nx},
                                hc_field_of(job->post, element),
                                job->scale,
                                self->winners + element * hc_element_size(tile)};
}

static void backpropagate_to_weights(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    const hc_backward *job = context;
    hc_span features = {(int)first, (int)end};
    for (int b = 0; first < end && b < job->post->shape.nb; b++) {
        hc_pooled_gradient gradient = gradient_of(job, b);
        job->conn->object.column->kernels->correlate_pooled(
            &gradient, hc_field_of(hc_published(job->conn->pre, 0), b), features,
            hc_gradient_of(&((hc_trainable *)job->conn)->weights));
    }
    hc_backpropagate_bias(job, features);
}

// Threads take whole slices of the pre layer. What falls beyond it in z is padding's, and is
// dropped.
static void backpropagate_to_input(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    const hc_backward *job = context;
    hc_tensor *pre = job->pre;
    while (first < end) {
        int b = (int)(first / pre->shape.nz), z = (int)(first % pre->shape.nz);
        int count = (int)hc_min64(pre->shape.nz - z, end - first);
        hc_pooled_gradient gradient = gradient_of(job, b);
        hc_writable_field input = {hc_tensor_write(pre) + b * pre->stride_b, pre->stride_z,
                                   pre->stride_y};
        job->conn->object.column->kernels->scatter_pooled(
            &gradient, hc_weights_read(job->conn->weights, 0), input, (hc_span){z, z + count});
        first += count;
    }
}

static void backpropagate(hc_backward *job) {
    const hc_column *column = job->conn->object.column;
    if (hc_gradient_of(&((hc_trainable *)job->conn)->weights))
        hc_in_parallel(column, job->post->shape.nf, backpropagate_to_weights, job);
    if (job->pre)
        hc_in_parallel(column, (int64_t)job->pre->shape.nb * job->pre->shape.nz,
                       backpropagate_to_input, job);
}

const hc_conn_type hc_conv3d_conn = {
    .type = {"Conv3DConn", HC_CONNECTION,
             "A convolution with zero padding, a bias and an optional max-pool.",
             sizeof(conv3d_conn), params, resolve, allocate, .initialize = hc_trainable_initialize},
    .prepare = prepare,
    .deliver = deliver,
    .backpropagate = backpropagate,
};
