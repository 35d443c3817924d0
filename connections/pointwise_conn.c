// IdentConn, RescaleConn and WTAConn: each pixel to the same pixel of a layer of the same size.
#include "column/interface/conn.h"
#include "mpi/view.h"

typedef struct {
    hc_conn conn;
    float scale;
    int first_feature; // of the post layer's, at which the pre layer's begin
    hc_view *view;     // of the post layer's gradient, which a broadcast pre layer may not have
    hc_tensor gradient;
} pointwise_conn;

static const hc_param arbor_params[] = {
    {"numAxonalArbors", HC_FIELD(hc_conn, arbors), .number = 1, .flags = HC_FIXED,
     .help = "there are no weights"},
    HC_INCLUDE(hc_conn_delay_params),
    HC_END,
};

static const hc_param wta_params[] = {
    HC_INCLUDE(hc_conn_head_params),
    HC_INCLUDE(arbor_params),
    HC_END,
};

static const hc_param ident_params[] = {
    HC_INCLUDE(hc_conn_head_params),
    {"featureOffset", HC_FIELD(pointwise_conn, first_feature), .flags = HC_PRINTED_IF_GIVEN,
     .derived = "the layers have the same nf", HC_AT_LEAST(0),
     .help = "concatenates: the pre layer's features go to the post layer's from this one on"},
    HC_INCLUDE(arbor_params),
    HC_END,
};

static const hc_param rescale_params[] = {
    HC_INCLUDE(hc_conn_head_params),
    {"scale", HC_FIELD(pointwise_conn, scale), .number = 1, .help = "the factor"},
    HC_INCLUDE(arbor_params),
    HC_END,
};

static bool resolve(hc_object *object) {
    hc_conn *conn = (hc_conn *)object;
    hc_shape pre = conn->pre->domain.shape, post = conn->post->domain.shape, part = post;
    conn->joint = HC_SHIFTED;
    if (hc_is_given(object, "featureOffset")) {
        int first = ((pointwise_conn *)object)->first_feature;
        if (pre.nf > post.nf - first)
            return hc_fail_at(
                object, "featureOffset",
                "featureOffset = %d leaves no room for the %d features of %s in the %d of %s",
                first, pre.nf, conn->pre->object.name, post.nf, conn->post->object.name);
        part.nf = pre.nf;
    }
    return conn->channel < 0 || hc_same_element_shape(pre, part) ||
           hc_fail_at(object, NULL,
                      "its layers need the same nx, ny, nz and nf, but %s is %s and %s is %s",
                      conn->pre->object.name, hc_format_shape_against(pre, post).text,
                      conn->post->object.name, hc_format_shape_against(post, pre).text);
}

static bool resolve_ident(hc_object *object) {
    ((pointwise_conn *)object)->scale = 1;
    return resolve(object);
}

static bool resolve_wta(hc_object *object) {
    hc_conn *conn = (hc_conn *)object;
    hc_shape wanted = conn->pre->domain.shape, post = conn->post->domain.shape;
    conn->joint = HC_SHIFTED;
    wanted.nf = 1;
    return conn->channel < 0 || hc_same_element_shape(wanted, post) ||
           hc_fail_at(object, "postLayerName",
                      "its post layer %s is %s, but needs the nx, ny and nz of %s, and nf = 1: %s",
                      conn->post->object.name, hc_format_shape_against(post, wanted).text,
                      conn->pre->object.name, hc_format_shape_against(wanted, post).text);
}

static hc_box pre_pixels(const void *context, hc_place place) {
    const hc_conn *conn = context;
    hc_box box = hc_share(conn->pre->domain, conn->object.column->grid.size, place);
    box.shape.nf = conn->post->domain.shape.nf;
    return box;
}

static bool allocate(hc_object *object) {
    pointwise_conn *self = (pointwise_conn *)object;
    const hc_conn *conn = &self->conn;
    hc_tensor layout = hc_gradient_layout(conn->post);
    return conn->channel < 0 || !conn->pre->needs_gradient ||
           (self->view = hc_view_create(&object->column->pool, &object->column->grid,
                                        conn->post->domain, &layout, pre_pixels, conn));
}

// Adds the features that the two layers have in common, in `pixels` pixels of `from` and of `to`.
static void add_pixels(const hc_conn *conn, int pixels, float scale, const float *from, int from_nf,
                       float *to, int to_nf) {
    int64_t count = conn->pre->domain.shape.nf;
    if (from_nf == to_nf) {
        count *= pixels;
        pixels = 1;
    }
    scale *= ((const pointwise_conn *)conn)->scale;
    for (int64_t x = 0; x < pixels; x++)
        conn->object.column->kernels->add_scaled(count, scale, from + x * from_nf, to + x * to_nf);
}

static void deliver(const hc_conn *conn, const hc_delivery *order) {
    hc_field pre = order->pre;
    hc_rows post = order->post;
    int features = conn->post->domain.shape.nf;
    const float *from = pre.origin + post.z * pre.stride_z + post.y * pre.stride_y;
    float *to = post.values + ((const pointwise_conn *)conn)->first_feature;
    for (int64_t y = 0; y < post.count; y++)
        add_pixels(conn, post.nx, order->scale, from + y * pre.stride_y, conn->pre->domain.shape.nf,
                   to + y * post.nx * features, features);
}

static float largest_of(const float *values, int count) {
    float largest = values[0];
#pragma omp simd reduction(max : largest)
    for (int i = 0; i < count; i++)
        largest = values[i] > largest ? values[i] : largest;
    return largest;
}

static void deliver_largest(const hc_conn *conn, const hc_delivery *order) {
    hc_field pre = order->pre;
    hc_rows post = order->post;
    int features = conn->pre->domain.shape.nf;
    for (int y = post.y; y < post.y + post.count; y++) {
        const float *pixel = pre.origin + post.z * pre.stride_z + y * pre.stride_y;
        for (int x = 0; x < post.nx; x++, pixel += features)
            *post.values++ += order->scale * largest_of(pixel, features);
    }
}

static void backpropagate(hc_backward *job) {
    pointwise_conn *self = (pointwise_conn *)job->conn;
    if (job->pre)
        self->gradient = hc_view_fill(self->view, job->post);
}

static void backpropagate_row(const hc_backward *job, const hc_row *row, float *gradient) {
    const pointwise_conn *self = (const pointwise_conn *)job->conn;
    const hc_conn *conn = job->conn;
    if (job->overwrites)
        hc_fill(gradient, row->count, 0);
    add_pixels(conn, conn->pre->subdomain.shape.nx, job->scale,
               hc_row_in(&self->gradient, row) + self->first_feature, job->post->shape.nf, gradient,
               conn->pre->domain.shape.nf);
}

const hc_conn_type hc_ident_conn = {
    .type = {"IdentConn", HC_CONNECTION, "Delivers the pre layer's activity as it is.",
             sizeof(pointwise_conn), ident_params, resolve_ident, allocate},
    .deliver = deliver,
    .backpropagate = backpropagate,
    .backpropagate_row = backpropagate_row,
};

const hc_conn_type hc_rescale_conn = {
    .type = {"RescaleConn", HC_CONNECTION, "Delivers the pre layer's activity times a factor.",
             sizeof(pointwise_conn), rescale_params, resolve, allocate},
    .deliver = deliver,
    .backpropagate = backpropagate,
    .backpropagate_row = backpropagate_row,
};

const hc_conn_type hc_wta_conn = {
    .type = {"WTAConn", HC_CONNECTION, "Delivers the largest feature of each pixel.",
             sizeof(hc_conn), wta_params, resolve_wta},
    .deliver = deliver_largest,
};
