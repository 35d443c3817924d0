#include "connections/correlation.h"

#include <string.h>

// An arbor's sums are followed by its counts, one for all post features of a patch's pixel.
static int64_t total_count(const hc_correlation *self) {
    int64_t size = hc_arbor_size(self->weights);
    return size + (self->averages ? size / self->weights->geometry.channels : 0);
}

bool hc_correlation_allocate(hc_correlation *self, const hc_conn *conn, bool averages) {
    hc_column *column = conn->object.column;
    hc_conv_problem problem = hc_dictionary_problem(conn->weights);
    problem.passes[HC_BACKWARD_WEIGHTS] = true;
    *self = (hc_correlation){conn->weights, averages, hc_column_plan(column, &problem)};
    hc_shape row = {.nb = 1, .nz = 1, .ny = 1, .nx = problem.input.own.shape.nx, .nf = 1};
    if (!self->plan || !hc_tensor_create(&self->ones, &column->pool, row, (hc_point){.x = 0}))
        return false;
    hc_fill(hc_tensor_write(&self->ones), row.nx, 1);
    self->ones.stride_b = self->ones.stride_z = self->ones.stride_y = 0;
    self->totals = hc_pool_alloc(&column->pool, total_count(self), sizeof *self->totals);
    return self->totals != NULL;
}

void hc_correlation_add(hc_correlation *self, const hc_conn *conn, int delay) {
    if (conn->pre->domain.replicated &&
        !hc_counts_in_sums(&conn->object.column->grid, conn->post->domain))
        return;
    hc_conv_job job = {HC_BACKWARD_WEIGHTS,
                       hc_conv_traits_of(self->plan, HC_BACKWARD_WEIGHTS)->whole,
                       .input = hc_published(conn->post, 0),
                       .output = hc_published(conn->pre, delay),
                       .scale = 1,
                       .totals = self->totals};
    hc_conv_run(self->plan, &job);
    job.input = &self->ones;
    job.totals += hc_arbor_size(self->weights);
    job.counts = true;
    if (self->averages)
        hc_conv_run(self->plan, &job);
}

void hc_correlation_take(hc_correlation *self, float rate, float *change) {
    int64_t size = hc_arbor_size(self->weights), features = self->weights->geometry.channels;
    const double *counts = self->totals + size;
    hc_sum_doubles(self->weights->column->grid.all, self->totals, total_count(self));
    for (int64_t pixel = 0; pixel < size / features; pixel++) {
        double factor = self->averages ? rate / fmax(1, counts[pixel]) : rate;
        for (int64_t i = pixel * features; i < (pixel + 1) * features; i++)
            change[i] = (float)(factor * self->totals[i]);
    }
    memset(self->totals, 0, (size_t)total_count(self) * sizeof *self->totals);
}
