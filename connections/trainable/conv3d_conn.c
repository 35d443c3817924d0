// Conv3DConn, which is a convolution, a bias and a max-pool in one, and TransposeConv3DConn: their
// parameters, and the geometry that follows from those.
#include "connections/by_axis.h"
#include "connections/trainable/convolution.h"

#include <stdio.h>

enum { LARGEST_SIZE = 1 << 10, SAME_PADDING = -1 };

typedef struct {
    hc_convolution base;
    hc_by_axis stride, dilation, padding, pool;
} conv3d_conn;

#define FIELD(member) HC_FIELD(conv3d_conn, member)
#define KERNEL(axis) FIELD(base.base.base.patch.axis), .number = 3, HC_BETWEEN(1, LARGEST_SIZE)

static const hc_param kernel_params[] = {
    HC_INCLUDE(hc_conn_head_params),
    {"nxp", KERNEL(nx), .help = "the kernel's width, in taps"},
    {"nyp", KERNEL(ny), .help = "its height"},
    {"nzp", KERNEL(nz), .help = "its depth"},
    HC_BY_AXIS(conv3d_conn, "stride", stride, 1, LARGEST_SIZE,
               "on all axes but those on which the column is flat"),
    HC_BY_AXIS(conv3d_conn, "dilation", dilation, 1, LARGEST_SIZE, "the distance between taps"),
    HC_BY_AXIS(conv3d_conn, "padding", padding, SAME_PADDING, LARGEST_SIZE,
               "pixels on each side, as in PyTorch; -1 is TensorFlow's `same`"),
    HC_END,
};

static const hc_param params[] = {
    HC_INCLUDE(kernel_params),
    HC_BY_AXIS(conv3d_conn, "maxPoolSize", pool, 1, HC_LARGEST_POOL,
               "the side of the blocks whose maximum is delivered"),
    HC_INCLUDE(hc_trainable_tail_params),
    HC_END,
};

static const hc_param transposed_params[] = {
    HC_INCLUDE(kernel_params),
    HC_INCLUDE(hc_trainable_tail_params),
    HC_END,
};

// On a flat axis, only a value that names the axis counts.
static int value_along(conv3d_conn *self, const char *name, hc_by_axis *value, int axis, int none) {
    const hc_object *object = (hc_object *)self;
    char own_name[32];
    snprintf(own_name, sizeof own_name, "%s%c", name, hc_axis_capital(axis));
    if (object->column->shape.extent[axis] == 1 && !hc_is_given(object, own_name) &&
        hc_convolution_input(&self->base)->domain.shape.extent[axis] == 1)
        value->each.at[axis] = none;
    return value->each.at[axis];
}

static bool refuse_size(const conv3d_conn *self, int axis, int expected) {
    const hc_layer *input = hc_convolution_input(&self->base);
    const hc_layer *output = hc_convolution_output(&self->base);
    const hc_conv_problem *problem = &self->base.problem;
    hc_axis along = problem->geometry.axis[axis];
    char letter = hc_axis_letter(axis), how[96];
    if (self->padding.each.at[axis] == SAME_PADDING)
        snprintf(how, sizeof how, "%d times smaller", along.stretch * problem->pool.at[axis]);
    else
        snprintf(how, sizeof how, "with %d taps, a dilation of %d and a padding of %d", along.patch,
                 problem->dilation.at[axis], along.pad);
    return hc_fail_at(
        (const hc_object *)self, NULL,
        "along %c, stride %d and max-pool %d make %d of the %d pixels of %s (%s), but "
        "%s has n%c = %d",
        letter, along.stretch, problem->pool.at[axis], expected, input->domain.shape.extent[axis],
        input->object.name, how, output->object.name, letter, output->domain.shape.extent[axis]);
}

// Where TensorFlow's `same` padding is uneven, the larger part is at the end.
static bool resolve_axis(conv3d_conn *self, int axis) {
    hc_conv_problem *problem = &self->base.problem;
    int inputs = hc_convolution_input(&self->base)->domain.shape.extent[axis];
    int taps = self->base.base.base.patch.extent[axis];
    int stride = value_along(self, "stride", &self->stride, axis, 1);
    int padding = value_along(self, "padding", &self->padding, axis, SAME_PADDING);
    int dilation = value_along(self, "dilation", &self->dilation, axis, 1);
    int pool =
        self->base.is_transposed ? 1 : value_along(self, "maxPoolSize", &self->pool, axis, 1);
    int span = (taps - 1) * dilation + 1, sums = hc_ceil_div(inputs, stride);
    if (self->base.is_transposed && padding == SAME_PADDING && stride > span)
        return hc_fail_at((hc_object *)self, NULL,
                          "its stride along %c is %d, but may be at most its kernel's size, %d",
                          hc_axis_letter(axis), stride, span);
    if (padding == SAME_PADDING)
        padding = hc_max(0, (sums - 1) * stride + span - inputs) / 2;
    else
        sums = hc_max(0, hc_floor_div(inputs + 2 * padding - span, stride) + 1);
    problem->geometry.axis[axis] = (hc_axis){1, stride, taps, padding};
    problem->dilation.at[axis] = dilation;
    problem->pool.at[axis] = pool;
    return hc_convolution_output(&self->base)->domain.shape.extent[axis] == sums / pool ||
           refuse_size(self, axis, sums / pool);
}

// The gradient wraps around with the activity, so the two layers need the same period.
static bool check_period(const hc_convolution *self) {
    const hc_conn *conn = (const hc_conn *)self;
    const hc_conv_problem *problem = &self->problem;
    hc_point forward = hc_conv_halo(problem, HC_FORWARD);
    hc_point backward = hc_conv_halo(problem, HC_BACKWARD_DATA);
    for (int a = 0; conn->pre->periodic && a < HC_AXES; a++) {
        int step = problem->geometry.axis[a].stretch * problem->pool.at[a];
        int inputs = problem->input.whole.extent[a], outputs = problem->output.whole.extent[a];
        if ((forward.at[a] > 0 || backward.at[a] > 0) && (int64_t)outputs * step != inputs)
            return hc_fail_at(
                &conn->object, "preLayerName",
                "%s is periodic, so along %c stride * max-pool = %d must turn %s into "
                "%s exactly, but they have %d pixels against %d",
                conn->pre->object.name, hc_axis_letter(a), step,
                hc_convolution_input(self)->object.name, hc_convolution_output(self)->object.name,
                inputs, outputs);
    }
    return true;
}

static bool resolve(hc_object *object) {
    conv3d_conn *self = (conv3d_conn *)object;
    const hc_layer *pre = ((hc_conn *)object)->pre, *post = ((hc_conn *)object)->post;
    self->base.is_transposed = object->type->params == transposed_params;
    if (pre->domain.replicated || post->domain.replicated)
        return hc_fail_at(object, NULL, "a layer with broadcastFlag takes a DenseConn, not a %s",
                          object->type->keyword);
    if (pre->mirror || pre->border_value != 0 || pre->fills_border)
        return hc_fail_at(object, "preLayerName",
                          "it pads with zeros or periodically, so %s must leave mirrorBCflag, "
                          "valueBC, padValue and useInputBCflag at their defaults",
                          pre->object.name);
    for (int axis = 0; axis < HC_AXES; axis++)
        if (!resolve_axis(self, axis))
            return false;
    return hc_convolution_resolve(&self->base) && check_period(&self->base);
}

#define OPERATIONS                                                                                 \
    .type.size = sizeof(conv3d_conn), .type.resolve = resolve,                                     \
    .type.allocate = hc_convolution_allocate, .type.initialize = hc_trainable_initialize,          \
    .prepare = hc_convolution_prepare, .deliver = hc_convolution_deliver,                          \
    .tiling = hc_convolution_tiling, .flop = hc_convolution_flop,                                  \
    .backpropagate = hc_convolution_backpropagate

const hc_conn_type hc_conv3d_conn = {
    .type = {"Conv3DConn", HC_CONNECTION, "A convolution with a bias and an optional max-pool.",
             .params = params},
    OPERATIONS,
};

const hc_conn_type hc_transpose_conv3d_conn = {
    .type = {"TransposeConv3DConn", HC_CONNECTION,
             "The adjoint of a Conv3DConn from its post to its pre layer, with a bias.",
             .params = transposed_params},
    OPERATIONS,
};
