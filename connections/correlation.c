#include "connections/correlation.h"

#include "column/step/tiles.h"

#include <string.h>

// An arbor's sums are followed by its counts, one for all post features of a patch's pixel.
static int64_t total_count(const hc_correlation *self) {
    int64_t size = hc_arbor_size(self->weights);
    return size + (self->averages ? size / self->geometry.post_features : 0);
}

// The unit cell or the patch is the whole layer on the grid, of which a rank has one subdomain.
static void narrow_to_subdomain(hc_correlation *self, const hc_grid *grid) {
    hc_weights split = hc_weights_like(self->weights);
    split.per_neuron = true;
    self->held = hc_weights_held_by(&split, grid->size, grid->at);
    self->part = hc_weights_part_of(&split, grid->size, grid->at);
    for (int a = 0; a < HC_AXES; a++)
        self->geometry.axis[a] = hc_centred_axis(
            self->held.shape.extent[a], self->part.shape.extent[a], self->part.shape.extent[a]);
}

bool hc_correlation_allocate(hc_correlation *self, const hc_conn *conn, bool averages) {
    hc_column *column = conn->object.column;
    const hc_weights *weights = conn->weights;
    *self = (hc_correlation){weights, averages, weights->held, weights->part,
                             .geometry = weights->geometry};
    if (hc_joins_broadcast_layer(weights))
        narrow_to_subdomain(self, &column->grid);
    hc_shape row = {.nb = 1, .nz = 1, .ny = 1, .nx = weights->post.shape.nx, .nf = 1};
    hc_shape arbor = weights->values.shape;
    arbor.nb = 1;
    if (!hc_tensor_create(&self->scratch, &column->pool, arbor, (hc_point){.x = 0}) ||
        !hc_tensor_create(&self->ones, &column->pool, row, (hc_point){.x = 0}))
        return false;
    hc_fill(hc_tensor_write(&self->ones), row.nx, 1);
    self->totals = hc_pool_alloc(&column->pool, total_count(self), sizeof *self->totals);
    return self->totals != NULL;
}

typedef struct {
    hc_correlation *self;
    const hc_conn *conn;
    int delay;
    hc_geometry geometry;
    bool counting;
    double *totals;
} pass;

// Moves the sums of one of this rank's kernels to their places among the totals.
static void bank_kernel(const pass *job, hc_point pixel, int feature) {
    const hc_correlation *self = job->self;
    hc_box part = self->part, whole = self->weights->part;
    part.shape.nf = whole.shape.nf = job->geometry.post_features;
    int64_t size = hc_element_size(part.shape), length = (int64_t)part.shape.nx * part.shape.nf;
    float *sums =
        hc_tensor_write(&job->self->scratch) + (hc_first_patch(self->held, pixel) + feature) * size;
    double *totals = job->totals + (hc_first_patch(self->weights->held, pixel) + feature) *
                                       hc_element_size(whole.shape);
    if (part.shape.nx == whole.shape.nx && part.shape.ny == whole.shape.ny)
        length = size;
    for (int64_t row = 0; row < size / length; row++, sums += length) {
        double *to = totals + hc_first_patch(whole, hc_start_of_row(part, row));
        for (int64_t i = 0; i < length; i++) {
            to[i] += sums[i];
            sums[i] = 0;
        }
    }
}

// Threads take whole pre features, so each sum has one owner. Each batch element is summed in
// floats and then added in double, so that a large batch loses no precision.
static void correlate_features(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    const pass *job = context;
    const hc_conn *conn = job->conn;
    hc_shape subdomain = conn->post->subdomain.shape;
    hc_box held = job->self->held;
    hc_field ones = {hc_tensor_read(&job->self->ones), 0, 0};
    for (int b = 0; first < end && b < subdomain.nb; b++) {
        conn->object.column->kernels->correlate(
            &job->geometry, hc_field_of(hc_published(conn->pre, job->delay), b),
            job->counting ? ones : hc_field_of(hc_published(conn->post, 0), b),
            hc_extent_of(subdomain), (hc_span){(int)first, (int)end}, job->counting,
            hc_tensor_write(&job->self->scratch));
        for (int64_t row = 0; row < hc_row_count(held.shape); row++)
            for (hc_point at = hc_start_of_row(held, row); at.x < held.origin.x + held.shape.nx;
                 at.x++)
                for (int f = (int)first; f < end; f++)
                    bank_kernel(job, at, f);
    }
}

void hc_correlation_add(hc_correlation *self, const hc_conn *conn, int delay) {
    const hc_column *column = conn->object.column;
    if (conn->pre->domain.replicated && !hc_counts_in_sums(&column->grid, conn->post->domain))
        return;
    pass job = {self, conn, delay, self->geometry, false, self->totals};
    hc_parallel_for(column, job.geometry.pre_features, correlate_features, &job);
    if (!self->averages)
        return;
    job.counting = true;
    job.totals += hc_arbor_size(self->weights);
    job.geometry.post_features = 1;
    hc_parallel_for(column, job.geometry.pre_features, correlate_features, &job);
}

void hc_correlation_take(hc_correlation *self, float rate, float *change) {
    int64_t size = hc_arbor_size(self->weights), features = self->geometry.post_features;
    const double *counts = self->totals + size;
    hc_sum_doubles(self->weights->column->grid.all, self->totals, total_count(self));
    for (int64_t pixel = 0; pixel < size / features; pixel++) {
        double factor = self->averages ? rate / fmax(1, counts[pixel]) : rate;
        for (int64_t i = pixel * features; i < (pixel + 1) * features; i++)
            change[i] = (float)(factor * self->totals[i]);
    }
    memset(self->totals, 0, (size_t)total_count(self) * sizeof *self->totals);
}
