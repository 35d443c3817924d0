#include "column/tiles.h"
#include "connections/weighted.h"

enum { MAX, SUM, AVERAGE, FEATURES_AT_ONCE = 64 };

typedef struct {
    hc_weighted_conn base;
    bool needs_indices, skips_zeros;
    hc_geometry window; // by which a post neuron reaches its pre neurons
    float gain;
} pooling_conn;

static const hc_choice kinds[] = {{"maxpooling", MAX},      {"max_pooling", MAX},
                                  {"max pooling", MAX},     {"sumpooling", SUM},
                                  {"sum_pooling", SUM},     {"sum pooling", SUM},
                                  {"avgpooling", AVERAGE},  {"avg_pooling", AVERAGE},
                                  {"avg pooling", AVERAGE}, {NULL, 0}};

#define FIELD(member) HC_FIELD(pooling_conn, member)

static const hc_param params[] = {
    HC_INCLUDE(hc_conn_layer_params),
    HC_INCLUDE(hc_conn_channel_params),
    {"receiveGpu", HC_FIELD(hc_object, wants_gpu), .help = "accepted; delivery runs on the CPU"},
    {"pvpatchAccumulateType", FIELD(base.accumulation), .choices = kinds,
     .flags = HC_REQUIRED | HC_ANY_CASE, .help = "what is taken over a window"},
    {"updateGSynFromPostPerspective", FIELD(base.prefers_gather),
     .help = "the zeros of a sparse layer take part in a maximum"},
    {"needPostIndexLayer", FIELD(needs_indices), .help = "true is refused in this version"},
    HC_INCLUDE(hc_patch_params),
    HC_END,
};

static bool resolve(hc_object *object) {
    pooling_conn *self = (pooling_conn *)object;
    hc_conn *conn = &self->base.conn;
    hc_geometry geometry;
    if (self->needs_indices)
        return hc_fail_at(object, "needPostIndexLayer",
                          "needPostIndexLayer = true is not in this version");
    if (!hc_weighted_geometry(&self->base, &geometry))
        return false;
    if (geometry.pre_features != geometry.post_features)
        return hc_fail_at(object, NULL, "its layers need the same nf, but %s has %d and %s has %d",
                          conn->pre->object.name, geometry.pre_features, conn->post->object.name,
                          geometry.post_features);
    conn->arbors = 1;
    hc_layer_claim_halo(conn->pre, hc_geometry_halo(&geometry));
    self->window = hc_reverse_geometry(&geometry);
    self->skips_zeros = conn->pre->sparse && !self->base.prefers_gather;
    hc_shape window = hc_patch_shape(&self->window);
    self->gain = self->base.accumulation == AVERAGE
                     ? (float)(1 / ((double)window.nz * window.ny * window.nx))
                     : 1;
    return true;
}

// The window of one post pixel, for some features. Offsets count from the pre element's origin.
typedef struct {
    hc_field pre;
    hc_shape size;
    int64_t corner;
    int count;
} window;

static window window_at(const pooling_conn *self, hc_field pre, hc_point post, hc_span features) {
    const hc_axis *axis = self->window.axis;
    hc_shape size = hc_patch_shape(&self->window);
    int64_t corner = hc_head(axis[HC_Z], post.z) * pre.stride_z +
                     hc_head(axis[HC_Y], post.y) * pre.stride_y +
                     (int64_t)hc_head(axis[HC_X], post.x) * size.nf;
    return (window){pre, size, corner + features.first,
                    hc_min(FEATURES_AT_ONCE, features.end - features.first)};
}

static int64_t run_start(const window *w, int64_t run) {
    return w->corner + run / w->size.ny * w->pre.stride_z + run % w->size.ny * w->pre.stride_y;
}

// Among equals the last wins. A feature with no candidate keeps 0, and `winners` at INT64_MIN.
static void find_maxima(const pooling_conn *self, const window *w, float *best, int64_t *winners) {
    for (int f = 0; f < w->count; f++) {
        best[f] = 0;
        winners[f] = INT64_MIN;
    }
    for (int64_t run = 0; run < (int64_t)w->size.nz * w->size.ny; run++) {
        int64_t at = run_start(w, run);
        for (int x = 0; x < w->size.nx; x++, at += w->size.nf) {
            for (int f = 0; f < w->count; f++) {
                float value = w->pre.origin[at + f];
                bool wins = (winners[f] == INT64_MIN || value >= best[f] || isnan(value)) &&
                            !(self->skips_zeros && value == 0);
                best[f] = wins ? value : best[f];
                winners[f] = wins ? at + f : winners[f];
            }
        }
    }
}

static void pool_window(const pooling_conn *self, const window *w, float scale, float *out) {
    const hc_kernels *kernels = self->base.conn.object.column->kernels;
    float pooled[FEATURES_AT_ONCE] = {0};
    int64_t winners[FEATURES_AT_ONCE];
    if (self->base.accumulation == MAX)
        find_maxima(self, w, pooled, winners);
    for (int64_t run = 0; self->base.accumulation != MAX && run < (int64_t)w->size.nz * w->size.ny;
         run++)
        for (int64_t x = 0, at = run_start(w, run); x < w->size.nx; x++, at += w->size.nf)
            kernels->add_scaled(w->count, 1, w->pre.origin + at, pooled);
    kernels->add_scaled(w->count, scale * self->gain, pooled, out);
}

static void deliver(const hc_conn *conn, const hc_delivery *order) {
    const pooling_conn *self = (const pooling_conn *)conn;
    hc_rows post = order->post;
    int features = self->window.pre_features;
    float *out = post.values;
    for (hc_point at = {.z = post.z, .y = post.y}; at.y < post.y + post.count; at.y++) {
        for (at.x = 0; at.x < post.nx; at.x++, out += features) {
            for (int f = 0; f < features; f += FEATURES_AT_ONCE) {
                window w = window_at(self, order->pre, at, (hc_span){f, features});
                pool_window(self, &w, order->scale, out + f);
            }
        }
    }
}

static void unpool_window(const pooling_conn *self, const window *w, float scale,
                          const float *gradient, float *pre) {
    if (self->base.accumulation == MAX) {
        float best[FEATURES_AT_ONCE];
        int64_t winners[FEATURES_AT_ONCE];
        find_maxima(self, w, best, winners);
        for (int f = 0; f < w->count; f++)
            if (winners[f] != INT64_MIN)
                pre[winners[f]] += scale * gradient[f];
        return;
    }
    for (int64_t run = 0; run < (int64_t)w->size.nz * w->size.ny; run++)
        for (int64_t x = 0, at = run_start(w, run); x < w->size.nx; x++, at += w->size.nf)
            self->base.conn.object.column->kernels->add_scaled(w->count, scale * self->gain,
                                                               gradient, pre + at);
}

// Windows may overlap, so threads take whole features of whole batch elements.
static void backpropagate_features(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    const hc_backward *job = context;
    const pooling_conn *self = (const pooling_conn *)job->conn;
    hc_shape shape = job->post->shape;
    while (first < end) {
        int b = (int)(first / shape.nf), f = (int)(first % shape.nf);
        int count = (int)hc_min64(hc_min(FEATURES_AT_ONCE, shape.nf - f), end - first);
        hc_field pre = hc_field_of(hc_published(job->conn->pre, 0), b);
        for (int64_t pixel = 0; pixel < hc_element_size(shape) / shape.nf; pixel++) {
            hc_point at = hc_point_at(shape, pixel);
            window w = window_at(self, pre, at, (hc_span){f, f + count});
            unpool_window(self, &w, job->scale,
                          hc_tensor_read(job->post) +
                              hc_tensor_offset(job->post, b, at.z, at.y, at.x) + f,
                          hc_tensor_write(job->pre) + b * job->pre->stride_b);
        }
        first += count;
    }
}

static void backpropagate(hc_backward *job) {
    hc_shape shape = job->post->shape;
    if (job->pre)
        hc_in_parallel(job->conn->object.column, (int64_t)shape.nb * shape.nf,
                       backpropagate_features, job);
}

const hc_conn_type hc_pooling_conn = {
    .type = {"PoolingConn", HC_CONNECTION,
             "The maximum, sum or average of each feature over a window.", sizeof(pooling_conn),
             params, .resolve = resolve},
    .deliver = deliver,
    .backpropagate = backpropagate,
};
