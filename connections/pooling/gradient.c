// The gradient of a pooling: to the argmax of a maximum, and to the whole window of a sum.
#include "column/step/threads.h"
#include "connections/pooling/indices.h"
#include "connections/pooling/windows.h"

// Some features of one batch element.
typedef struct {
    const hc_pooling *windows;
    const hc_backward *job;
    int element;
    hc_span features;
} share;

static float *pre_at(const share *s, hc_point at) {
    return hc_write_at(s->job->pre, s->element, at);
}

static void spread(const share *s, const float *gradient, hc_point corner, hc_shape window) {
    const hc_kernels *kernels = s->job->conn->object.column->kernels;
    hc_span features = s->features;
    for (hc_point at = corner; at.z < corner.z + window.nz; at.z++)
        for (at.y = corner.y; at.y < corner.y + window.ny; at.y++)
            for (at.x = corner.x; at.x < corner.x + window.nx; at.x++)
                kernels->add_scaled(features.end - features.first, s->job->scale * s->windows->gain,
                                    gradient + features.first, pre_at(s, at) + features.first);
}

static void pass_to_argmax(const share *s, const float *gradient, hc_point corner, hc_shape window,
                           const int32_t *places) {
    float *first = pre_at(s, corner);
    for (int f = s->features.first; f < s->features.end; f++) {
        if (places[f] == HC_NO_PLACE)
            continue;
        int row = places[f] / window.nx;
        first[hc_tensor_offset(s->job->pre, 0, row / window.ny, row % window.ny,
                               places[f] % window.nx) +
              f] += s->job->scale * gradient[f];
    }
}

static void through_windows(const share *s) {
    const hc_tensor *post = s->job->post;
    hc_shape window = hc_patch_shape(&s->windows->reach);
    int64_t size = hc_element_size(post->shape);
    for (int64_t pixel = 0; pixel < size / window.nf; pixel++) {
        hc_point at = hc_point_at(post->shape, pixel),
                 corner = hc_patch_corner(&s->windows->reach, at);
        const float *gradient = hc_read_at(post, s->element, at);
        if (s->windows->rule == HC_WINDOW_SUM)
            spread(s, gradient, corner, window);
        else
            pass_to_argmax(s, gradient, corner, window,
                           s->windows->places + s->element * size + pixel * window.nf);
    }
}

static void through_whole_window(const share *s) {
    const hc_layer *pre = s->job->conn->pre;
    const float *gradient = hc_tensor_read(s->job->post) + s->element * s->job->post->stride_b;
    if (s->windows->rule == HC_WINDOW_SUM) {
        spread(s, gradient, (hc_point){.x = 0}, pre->subdomain.shape);
        return;
    }
    const int64_t *argmax =
        s->windows->whole.argmax + (int64_t)s->element * pre->subdomain.shape.nf;
    for (int f = s->features.first; f < s->features.end; f++)
        if (argmax[f] != HC_NO_INDEX && hc_box_contains((hc_box){.shape = pre->subdomain.shape},
                                                        hc_index_point(pre, argmax[f])))
            pre_at(s, hc_index_point(pre, argmax[f]))[f] += s->job->scale * gradient[f];
}

// Windows may overlap, so threads take whole features of whole batch elements.
static void take_features(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    share s = *(const share *)context;
    while (first < end) {
        s.element = (int)hc_take_run(&first, end, s.job->post->shape.nf, &s.features);
        (hc_pools_whole_layer(s.windows) ? through_whole_window : through_windows)(&s);
    }
}

void hc_windows_backpropagate(hc_backward *job) {
    if (!job->pre)
        return;
    const hc_conn *conn = job->conn;
    const hc_column *column = conn->object.column;
    int count = job->pre->shape.nb * job->pre->shape.nf;
    // Every rank holds the whole gradient of a broadcast layer, so what is there counts once.
    bool needs_sum = conn->pre->domain.replicated && !conn->post->domain.replicated;
    if (needs_sum && !hc_counts_in_sums(&column->grid, conn->pre->domain))
        hc_fill(hc_tensor_write(job->pre), count, 0);
    hc_parallel_for(column, count, take_features, &(share){(const hc_pooling *)conn, job});
    if (needs_sum) {
        hc_running_sum sum = {0};
        hc_start_sum(column->grid.slice, hc_tensor_write(job->pre), count, &sum);
        hc_finish_sum(&sum);
    }
}
