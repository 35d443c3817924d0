// Conv3DConn: convolution, bias and max-pool in one, by the three passes of a plan. The output
// before pooling never exists: only each maximum and its argmax are kept.
#include "connections/trainable/trainable.h"

enum { LARGEST_SIZE = 1 << 10 };

typedef struct {
    hc_trainable base;
    int stride, pool;
} conv3d_conn;

#define FIELD(member) HC_FIELD(conv3d_conn, member)
#define SIZE .number = 3, HC_BETWEEN(1, LARGEST_SIZE)

static const hc_param params[] = {
    HC_INCLUDE(hc_conn_head_params),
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
        return hc_fail_at(&conn->object, NULL,
                          "stride = %d and maxPoolSize = %d need %s to be %d times smaller than %s "
                          "on each axis, but its %.2s is %d against %d",
                          self->stride, self->pool, conn->post->object.name,
                          self->stride * self->pool, conn->pre->object.name, sizes[axis],
                          post.extent[axis], pre.extent[axis]);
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
    if (hc_border_param(pre) || pre->fills_border)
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
    weights->values.geometry.filters = post->domain.shape.nf;
    weights->values.geometry.channels = pre->domain.shape.nf;
    weights->npy_shape = (hc_npy_shape){
        5, {kernel.nz, kernel.ny, kernel.nx, pre->domain.shape.nf, post->domain.shape.nf}};
    weights->npy_is_transposed = true;
    return hc_trainable_resolve(&self->base);
}

static bool allocate(hc_object *object) {
    conv3d_conn *self = (conv3d_conn *)object;
    const hc_conn *conn = (hc_conn *)object;
    self->base.weights.is_partial = self->base.bias.is_partial = true;
    hc_conv_problem problem = {HC_CONV_LAYER,
                               conn->weights->geometry,
                               .input = hc_side_of(object->column, conn->pre->domain),
                               .output = hc_side_of(object->column, conn->post->domain),
                               .pool = self->pool,
                               .allows_rounding = true,
                               .passes = {true, true, true},
                               .weight_sets = 1,
                               .weights = &conn->weights->values,
                               .bias = &self->base.bias.values.values};
    return hc_trainable_allocate(&self->base) &&
           hc_deliver_by_plan(&self->base.base, hc_column_plan(object->column, &problem),
                              HC_FORWARD);
}

static double flop(const hc_conn *conn) {
    int pool = ((const conv3d_conn *)conn)->pool;
    return 2 * (double)hc_shape_size(conn->post->subdomain.shape) * pool * pool * pool *
           (double)conn->weights->patch_size;
}

static void backpropagate(hc_backward *step) {
    hc_trainable *self = (hc_trainable *)step->conn;
    hc_conv_job job = {HC_BACKWARD_WEIGHTS,
                       {.shape = step->post->shape},
                       .input = hc_published(step->conn->pre, 0),
                       .output = step->post,
                       .result = step->pre,
                       .scale = step->scale,
                       .sums = hc_gradient_of(&self->weights),
                       .bias_sums = hc_gradient_of(&self->bias)};
    if (job.sums)
        hc_conv_run(self->base.plan, &job);
    job.pass = HC_BACKWARD_DATA;
    if (job.result)
        hc_conv_run(self->base.plan, &job);
}

const hc_conn_type hc_conv3d_conn = {
    .type = {"Conv3DConn", HC_CONNECTION,
             "A convolution with zero padding, a bias and an optional max-pool.",
             sizeof(conv3d_conn), params, resolve, allocate, .initialize = hc_trainable_initialize},
    .flop = flop,
    HC_WEIGHTED_DELIVERY,
    .backpropagate = backpropagate,
};
