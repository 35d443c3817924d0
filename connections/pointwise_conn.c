// IdentConn, RescaleConn and WTAConn: each pixel to the same pixel of a layer of the same size.
#include "column/interface/conn.h"

typedef struct {
    hc_conn conn;
    float scale;
} pointwise_conn;

static const hc_param arbor_params[] = {
    {"numAxonalArbors", HC_FIELD(hc_conn, arbors), .number = 1, .flags = HC_FIXED,
     .help = "there are no weights"},
    HC_INCLUDE(hc_conn_delay_params),
    HC_END,
};

static const hc_param ident_params[] = {
    HC_INCLUDE(hc_conn_head_params),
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
    const hc_conn *conn = (hc_conn *)object;
    hc_shape pre = conn->pre->domain.shape, post = conn->post->domain.shape;
    return conn->channel < 0 || hc_same_element_shape(pre, post) ||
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
    const hc_conn *conn = (hc_conn *)object;
    hc_shape wanted = conn->pre->domain.shape, post = conn->post->domain.shape;
    wanted.nf = 1;
    return conn->channel < 0 || hc_same_element_shape(wanted, post) ||
           hc_fail_at(object, "postLayerName",
                      "its post layer %s is %s, but needs the nx, ny and nz of %s, and nf = 1: %s",
                      conn->post->object.name, hc_format_shape_against(post, wanted).text,
                      conn->pre->object.name, hc_format_shape_against(wanted, post).text);
}

static void deliver(const hc_conn *conn, const hc_delivery *order) {
    hc_field pre = order->pre;
    hc_rows post = order->post;
    int64_t count = (int64_t)post.nx * conn->post->domain.shape.nf;
    const float *from = pre.origin + post.z * pre.stride_z + post.y * pre.stride_y;
    float scale = order->scale * ((const pointwise_conn *)conn)->scale;
    for (int y = 0; y < post.count; y++)
        conn->object.column->kernels->add_scaled(count, scale, from + y * pre.stride_y,
                                                 post.values + y * count);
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

static void backpropagate_row(void *context, const hc_row *row) {
    const hc_backward *job = context;
    row->kernels->add_scaled(row->count, job->scale * ((pointwise_conn *)job->conn)->scale,
                             hc_row_in(job->post, row), hc_writable_row_in(job->pre, row));
}

static void backpropagate(hc_backward *job) {
    if (job->pre)
        hc_for_each_row(job->conn->post, backpropagate_row, job);
}

const hc_conn_type hc_ident_conn = {
    .type = {"IdentConn", HC_CONNECTION, "Delivers the pre layer's activity as it is.",
             sizeof(pointwise_conn), ident_params, resolve_ident},
    .deliver = deliver,
    .backpropagate = backpropagate,
};

const hc_conn_type hc_rescale_conn = {
    .type = {"RescaleConn", HC_CONNECTION, "Delivers the pre layer's activity times a factor.",
             sizeof(pointwise_conn), rescale_params, resolve},
    .deliver = deliver,
    .backpropagate = backpropagate,
};

const hc_conn_type hc_wta_conn = {
    .type = {"WTAConn", HC_CONNECTION, "Delivers the largest feature of each pixel.",
             sizeof(hc_conn), ident_params, resolve_wta},
    .deliver = deliver_largest,
};
