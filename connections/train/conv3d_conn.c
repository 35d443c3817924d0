// Conv3DConn: its parameters, its checks and its gradients.
#include "column/tiles.h"
#include "connections/train/convolution.h"
#include "connections/train/trainable.h"

enum { LARGEST_SIZE = 1 << 10 };

typedef struct {
    hc_trainable base;
    int stride;
    hc_convolution forward;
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
    {"maxPoolSize", FIELD(forward.pool), .number = 1, HC_BETWEEN(1, HC_LARGEST_POOL),
     .help = "the side of the blocks whose maximum is delivered"},
    HC_INCLUDE(hc_trainable_tail_params),
    HC_END,
};

// TensorFlow's `same` padding: where it is uneven, the larger part is at the end.
static bool resolve_axis(conv3d_conn *self, int axis, hc_point *halo) {
    static const char *const sizes[] = {[HC_Z] = "nzp", [HC_Y] = "nyp", [HC_X] = "nxp"};
    const hc_conn *conn = (hc_conn *)self;
    hc_shape pre = conn->pre->domain.shape, post = conn->post->domain.shape;
    int size = self->base.base.patch.extent[axis], padding = hc_max(0, size - self->stride);
    if (size % 2 == 0)
        return hc_fail_at(&conn->object, sizes[axis], "%s is %d, but must be odd", sizes[axis],
                          size);
    if ((int64_t)post.extent[axis] * self->stride * self->forward.pool != pre.extent[axis])
        return hc_fail_at(
            &conn->object, NULL,
            "stride = %d and maxPoolSize = %d need %s to be %d times smaller than %s on "
            "each axis, but it is %s against %s",
            self->stride, self->forward.pool, conn->post->object.name,
            self->stride * self->forward.pool, conn->pre->object.name, hc_format_shape(post).text,
            hc_format_shape(pre).text);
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
    return hc_trainable_allocate(&self->base) &&
           hc_convolution_allocate(&self->forward, (hc_conn *)object);
}

static void prepare(hc_conn *conn) {
    hc_convolution_prepare(&((conv3d_conn *)conn)->forward);
}

static void deliver(const hc_conn *conn, const hc_delivery *order) {
    const conv3d_conn *self = (const conv3d_conn *)conn;
    int64_t features = conn->post->domain.shape.nf,
            pixels = (int64_t)order->post.count * order->post.nx;
    hc_convolution_deliver(&self->forward, order);
    for (int64_t pixel = 0; self->base.has_bias && pixel < pixels; pixel++)
        conn->object.column->kernels->add_scaled(features, order->scale,
                                                 hc_weights_read(&self->base.bias.values, 0),
                                                 order->post.values + pixel * features);
}

static hc_pooled_gradient gradient_of(const hc_backward *job, int element) {
    const conv3d_conn *self = (conv3d_conn *)job->conn;
    hc_shape tile = job->post->shape;
    return (hc_pooled_gradient){&job->conn->weights->geometry,
                                self->forward.pool,
                                {.z = tile.nz, .y = tile.ny, .x = tile.nx},
                                hc_field_of(job->post, element),
                                job->scale,
                                self->forward.winners + element * hc_element_size(tile)};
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
