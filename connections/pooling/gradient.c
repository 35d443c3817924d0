// The gradient of a pooling: to the argmax of a maximum, and to the whole window of a sum.
#include "connections/pooling/indices.h"
#include "connections/pooling/windows.h"

static bool window(const hc_conn *conn, int axis, int post, int index, hc_tap *tap) {
    const hc_pooling *self = (const hc_pooling *)conn;
    hc_axis reach = self->reach.axis[axis];
    *tap = (hc_tap){hc_head(reach, post) + index, axis == HC_X ? self->gain : 1};
    return index < reach.patch;
}

bool hc_windows_allocate_gradient(hc_pooling *self) {
    const hc_conn *conn = &self->base.conn;
    return !conn->pre->needs_gradient || hc_pools_whole_layer(self) ||
           hc_adjoint_create(&self->adjoint, conn, window, self->places);
}

void hc_windows_backpropagate(hc_backward *job) {
    hc_pooling *self = (hc_pooling *)job->conn;
    if (job->pre && !hc_pools_whole_layer(self))
        hc_adjoint_fill(&self->adjoint, job);
}

static void pass_to_whole_argmax(const hc_backward *job, const hc_row *row, float *gradient) {
    const hc_layer *pre = job->conn->pre;
    int features = pre->domain.shape.nf;
    const int64_t *argmax =
        ((const hc_pooling *)job->conn)->whole.argmax + (int64_t)row->element * features;
    const float *post = hc_read_at(job->post, row->element, (hc_point){.x = 0});
    int64_t first = hc_index_at(pre, (hc_point){.z = row->z, .y = row->y});
    if (job->overwrites)
        hc_fill(gradient, row->count, 0);
    for (int f = 0; f < features; f++)
        if (argmax[f] >= first && argmax[f] < first + row->count)
            gradient[argmax[f] - first] += job->scale * post[f];
}

// All pixels get the same, so a row that starts empty is copies of its first.
static void spread_over_whole_row(const hc_backward *job, const hc_row *row, float *gradient) {
    int features = job->post->shape.nf;
    int64_t done = job->overwrites ? features : row->count;
    if (job->overwrites)
        hc_fill(gradient, features, 0);
    for (int64_t at = 0; at < done; at += features)
        row->kernels->add_scaled(features, job->scale * ((const hc_pooling *)job->conn)->gain,
                                 hc_array_at(job->post, row->element), gradient + at);
    for (; done < row->count; done *= 2)
        memcpy(gradient + done, gradient,
               (size_t)hc_min64(done, row->count - done) * sizeof(float));
}

void hc_windows_backpropagate_row(const hc_backward *job, const hc_row *row, float *gradient) {
    const hc_pooling *self = (const hc_pooling *)job->conn;
    if (!hc_pools_whole_layer(self))
        hc_adjoint_row(&self->adjoint, job, row, gradient);
    else if (self->rule == HC_WINDOW_SUM)
        spread_over_whole_row(job, row, gradient);
    else
        pass_to_whole_argmax(job, row, gradient);
}
