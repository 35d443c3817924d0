// ResampleConn: PyTorch's upsampling and pools, between layers of any two sizes.
#include "connections/by_axis.h"
#include "connections/pooling/stencil.h"

enum { NEAREST, LINEAR, AVERAGE, MAXIMUM };
enum { LARGEST_WINDOW = 1 << 10 };

typedef struct {
    hc_conn conn;
    int method;
    bool aligns_corners, counts_padding;
    hc_by_axis window, stride, padding;
    hc_stencil stencil;
    hc_adjoint_stencil adjoint;
    int32_t *places; // of the maxima, for the post subdomain
} resample_conn;

static const hc_choice methods[] = {
    {"nearest", NEAREST}, {"linear", LINEAR}, {"average", AVERAGE}, {"max", MAXIMUM}, {NULL}};

#define FIELD(member) HC_FIELD(resample_conn, member)

static const hc_param params[] = {
    HC_INCLUDE(hc_conn_head_params),
    {"method", FIELD(method), .choices = methods, .flags = HC_REQUIRED,
     .help = "\"linear\" is bilinear or trilinear"},
    {"alignCorners", FIELD(aligns_corners), .when = {"method", HC_EQUAL_TO, "linear"},
     .help = "the first and last pixels of both layers coincide, not their edges"},
    HC_BY_AXIS(resample_conn, "window", window, 0, LARGEST_WINDOW,
               "of an average or a maximum, in pre neurons; with 0 the windows fill the pre layer"),
    HC_BY_AXIS(resample_conn, "stride", stride, 0, LARGEST_WINDOW,
               "between windows; 0 is the window's size"),
    HC_BY_AXIS(resample_conn, "padding", padding, 0, LARGEST_WINDOW,
               "on each side, at most half a window"),
    {"countPadding", FIELD(counts_padding), .number = 1, .when = {"method", HC_EQUAL_TO, "average"},
     .help = "padding counts as zeros in an average"},
    HC_END,
};

// PyTorch rounds the number of windows down, or with ceil_mode up, if the last starts in the layer.
static bool check_windows(const resample_conn *self, int axis) {
    const hc_conn *conn = &self->conn;
    int window = self->window.each.at[axis], stride = self->stride.each.at[axis];
    int padding = self->padding.each.at[axis], pre = conn->pre->domain.shape.extent[axis];
    int post = conn->post->domain.shape.extent[axis], room = pre + 2 * padding - window;
    if (2 * padding > window)
        return hc_fail_at(&conn->object, "padding",
                          "along %c the padding, %d, is more than half of the window, %d",
                          hc_axis_letter(axis), padding, window);
    if (padding > 0 && hc_border_of(conn->pre) == HC_FIXED_BORDER &&
        (conn->pre->border_value != 0 || conn->pre->fills_border))
        return hc_fail_at(&conn->object, "padding",
                          "its padding has no values, so %s must leave valueBC, padValue and "
                          "useInputBCflag at their defaults",
                          conn->pre->object.name);
    int whole = hc_floor_div(room, stride) + 1;
    bool has_part = room % stride != 0 && (int64_t)whole * stride < pre + padding;
    return post == whole || (has_part && post == whole + 1) ||
           hc_fail_at(&conn->object, "postLayerName",
                      "windows of %d with a stride of %d and a padding of %d make %d of the %d "
                      "pixels that %s has along %c, but %s has %d",
                      window, stride, padding, whole, pre, conn->pre->object.name,
                      hc_axis_letter(axis), conn->post->object.name, post);
}

static bool resolve_axis(resample_conn *self, int axis) {
    const hc_object *object = &self->conn.object;
    int *window = &self->window.each.at[axis], *stride = &self->stride.each.at[axis];
    int *padding = &self->padding.each.at[axis];
    if (axis == HC_Z && object->column->shape.nz == 1 && !hc_is_given(object, "windowZ"))
        *window = *stride = *padding = 0;
    if (*window > 0 && self->method != AVERAGE && self->method != MAXIMUM)
        return hc_fail_at(object, "method", "a window needs method = \"average\" or \"max\"");
    if (*window == 0)
        return (*stride == 0 && *padding == 0) ||
               hc_fail_at(object, NULL, "a stride or a padding along %c needs a window",
                          hc_axis_letter(axis));
    *stride = *stride ? *stride : *window;
    return check_windows(self, axis);
}

static bool resolve(hc_object *object) {
    hc_conn *conn = (hc_conn *)object;
    hc_domain pre = conn->pre->domain, post = conn->post->domain;
    conn->arbors = 1;
    conn->joint = HC_ANY_CUTS;
    if (pre.replicated || post.replicated)
        return hc_fail_at(object, NULL,
                          "a layer with broadcastFlag takes a PoolingConn, not a ResampleConn");
    if (pre.shape.nf != post.shape.nf)
        return hc_fail_at(object, NULL, "its layers need the same nf, but %s has %d and %s has %d",
                          conn->pre->object.name, pre.shape.nf, conn->post->object.name,
                          post.shape.nf);
    for (int axis = HC_X; axis >= HC_Z; axis--)
        if (!resolve_axis((resample_conn *)conn, axis))
            return false;
    return true;
}

static bool linear_tap(const resample_conn *self, int inputs, int outputs, int post, int index,
                       hc_tap *tap) {
    double at = self->aligns_corners ? (double)post * (inputs - 1) / hc_max(1, outputs - 1)
                                     : (post + 0.5) * inputs / outputs - 0.5;
    at = fmin(fmax(at, 0), inputs - 1);
    double beyond = at - floor(at);
    *tap = (hc_tap){(int)at + index, (float)(index ? beyond : 1 - beyond)};
    return index < 1 + (beyond > 0);
}

// The pre pixels of a window, padding included.
static hc_span window_span(const resample_conn *self, int axis, int post) {
    int64_t inputs = self->conn.pre->domain.shape.extent[axis];
    int outputs = self->conn.post->domain.shape.extent[axis];
    int window = self->window.each.at[axis], padding = self->padding.each.at[axis];
    if (window == 0)
        return (hc_span){(int)(post * inputs / outputs),
                         (int)hc_ceil_div64((post + 1) * inputs, outputs)};
    int first = post * self->stride.each.at[axis] - padding;
    return (hc_span){first, hc_min(first + window, (int)inputs + padding)};
}

static bool window(const hc_conn *conn, int axis, int post, int index, hc_tap *tap) {
    const resample_conn *self = (const resample_conn *)conn;
    int inputs = conn->pre->domain.shape.extent[axis];
    int outputs = conn->post->domain.shape.extent[axis];
    if (self->method == LINEAR)
        return linear_tap(self, inputs, outputs, post, index, tap);
    if (self->method == NEAREST) {
        // In float, as PyTorch has it, since rounding decides between two pixels.
        *tap =
            (hc_tap){hc_min(inputs - 1, (int)((float)post * ((float)inputs / (float)outputs))), 1};
        return index == 0;
    }
    hc_span span = window_span(self, axis, post);
    if (self->method == AVERAGE && !self->counts_padding)
        span = (hc_span){hc_max(span.first, 0), hc_min(span.end, inputs)};
    int count = span.end - span.first;
    *tap = (hc_tap){span.first + index, self->method == AVERAGE ? 1 / (float)count : 1};
    return index < count;
}

static bool allocate(hc_object *object) {
    resample_conn *self = (resample_conn *)object;
    const hc_conn *conn = &self->conn;
    if (self->method == MAXIMUM &&
        !(self->places = hc_pool_alloc(
              &object->column->pool, hc_shape_size(conn->post->subdomain.shape), sizeof(int32_t))))
        return false;
    return hc_stencil_create(&self->stencil, conn, window) &&
           (!conn->pre->needs_gradient ||
            hc_adjoint_create(&self->adjoint, conn, window, self->places));
}

static void prepare(hc_conn *conn) {
    hc_stencil_fill(&((resample_conn *)conn)->stencil, hc_published(conn->pre, 0));
}

static void deliver(const hc_conn *conn, const hc_delivery *order) {
    const resample_conn *self = (const resample_conn *)conn;
    hc_shape own = conn->post->subdomain.shape;
    hc_row row = {conn->object.column->kernels, .element = order->element, .z = order->post.z,
                  .count = (int64_t)own.nx * own.nf};
    for (int i = 0; i < order->post.count; i++) {
        row.y = order->post.y + i;
        int64_t index = ((int64_t)row.element * own.nz + row.z) * own.ny + row.y;
        float *result = order->post.values + i * row.count;
        if (self->places)
            hc_stencil_add_maxima(&self->stencil, &row, order->scale, result,
                                  self->places + index * row.count);
        else
            hc_stencil_add_sums(&self->stencil, &row, order->scale, result);
    }
}

static void backpropagate(hc_backward *job) {
    if (job->pre)
        hc_adjoint_fill(&((resample_conn *)job->conn)->adjoint, job);
}

static void backpropagate_row(const hc_backward *job, const hc_row *row, float *gradient) {
    hc_adjoint_row(&((const resample_conn *)job->conn)->adjoint, job, row, gradient);
}

const hc_conn_type hc_resample_conn = {
    .type = {"ResampleConn", HC_CONNECTION,
             "Upsampling, or an average or a maximum over windows, between any two sizes.",
             sizeof(resample_conn), params, resolve, allocate},
    .prepare = prepare,
    .deliver = deliver,
    .backpropagate = backpropagate,
    .backpropagate_row = backpropagate_row,
};
