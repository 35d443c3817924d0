#include "connections/trainable/dense_passes.h"

#include "column/step/threads.h"

#include <string.h>

enum { ROWS = HC_DENSE_ROWS, DEPTH = HC_MOST_DEPTH, COLUMNS = 384 };

// Too small to reuse the weights, so that fetching them is what takes time.
static bool has_small_batch(const hc_dense_pass *pass) {
    return pass->conn->pre->domain.shape.nb <= 2;
}

static int features_of(const hc_dense_pass *pass) {
    return pass->conn->post->domain.shape.nf;
}

static hc_matrix weights_from(const hc_dense_pass *pass, int64_t neuron, int feature) {
    int features = features_of(pass);
    return (hc_matrix){hc_weights_read(pass->conn->weights, 0) + neuron * features + feature,
                       features};
}

static void multiply(const hc_dense_pass *pass, hc_matrix a, hc_matrix b, int depth,
                     hc_slice_box c) {
    pass->conn->object.column->kernels->convolution.multiply(a, b, depth, pass->scale, c);
}

static void clear(hc_slice_box c) {
    for (int y = 0; y < c.ny; y++)
        memset(c.values + y * c.stride_y, 0, (size_t)c.nx * sizeof *c.values);
}

// Copies neurons that follow one another in the whole layer, of some elements of the box, into a
// block of scratch: a row for each element, or if `transposes` for each neuron.
static void copy_neurons(const hc_dense_pass *pass, hc_span elements, int64_t first, int64_t end,
                         bool transposes, float *to) {
    hc_shape whole = pass->conn->pre->domain.shape;
    for (hc_span run; first < end;
         to += (int64_t)(run.end - run.first) * (transposes ? DEPTH : 1)) {
        int64_t row = hc_take_run(&first, end, whole.nx * whole.nf, &run);
        hc_point at = hc_start_of_row((hc_box){.shape = whole}, row);
        at.x = run.first / whole.nf;
        at = hc_point_minus(at, pass->box.origin);
        for (int64_t b = 0; b < elements.end - elements.first; b++) {
            const float *from =
                hc_read_at(&pass->pre, elements.first + (int)b, at) + run.first % whole.nf;
            if (!transposes)
                memcpy(to + b * DEPTH, from, (size_t)(run.end - run.first) * sizeof *to);
            for (int64_t i = 0; transposes && i < run.end - run.first; i++)
                to[i * DEPTH + b] = from[i];
        }
    }
}

static hc_span piece_of(int count, int size, int64_t index) {
    return (hc_span){(int)index * size, (int)hc_min64(count, (index + 1) * size)};
}

typedef struct {
    hc_dense_pass pass;
    int stripe, first_stripe;
    int element_pieces, feature_pieces;
    float *sums;
} forward_job;

static void sum_stripe(const forward_job *job, int64_t stripe, hc_span elements, hc_span features,
                       float *scratch) {
    const hc_dense_pass *pass = &job->pass;
    hc_shape whole = pass->conn->pre->domain.shape;
    int64_t row = stripe * pass->box.shape.nb + elements.first;
    hc_slice_box c = {job->sums + row * features_of(pass) + features.first, features_of(pass),
                      .ny = elements.end - elements.first, .nx = features.end - features.first};
    clear(c);
    // The hardware's prefetcher follows only a few rows at once.
    int step = has_small_batch(pass) ? DEPTH / 4 : DEPTH;
    hc_span neurons = piece_of((int)hc_element_size(whole), job->stripe, stripe);
    for (int64_t at = neurons.first; at < neurons.end; at += step) {
        int depth = (int)hc_min64(step, neurons.end - at);
        copy_neurons(pass, elements, at, at + depth, false, scratch);
        multiply(pass, (hc_matrix){scratch, DEPTH}, weights_from(pass, at, features.first), depth,
                 c);
    }
}

static void sum_stripes(void *context, int64_t first, int64_t end, int thread) {
    const forward_job *job = context;
    for (int64_t i = first; i < end; i++)
        sum_stripe(job, job->first_stripe + i / job->element_pieces / job->feature_pieces,
                   piece_of(job->pass.box.shape.nb, ROWS, i % job->element_pieces),
                   piece_of(features_of(&job->pass), COLUMNS,
                            i / job->element_pieces % job->feature_pieces),
                   hc_array_at(job->pass.scratch, thread));
}

void hc_dense_forward(hc_dense_pass pass, int stripe, hc_span stripes, float *sums) {
    forward_job job = {pass, stripe, stripes.first, hc_ceil_div(pass.box.shape.nb, ROWS),
                       hc_ceil_div(features_of(&pass), COLUMNS)};
    job.sums = sums;
    hc_parallel_for(pass.conn->object.column,
                    (int64_t)(stripes.end - stripes.first) * job.element_pieces *
                        job.feature_pieces,
                    sum_stripes, &job);
}

typedef struct {
    hc_dense_pass pass;
    const hc_tensor *post, *transposed;
    const hc_term *term;
    bool overwrites;
} backward_job;

static void correlate_neurons(void *context, int64_t first, int64_t end, int thread) {
    const backward_job *job = context;
    const hc_dense_pass *pass = &job->pass;
    float *scratch = hc_array_at(pass->scratch, thread);
    int features = features_of(pass), batch = pass->box.shape.nb;
    for (; first < end; first += ROWS) {
        hc_slice_box c = {job->term->sums + first * features, features,
                          .ny = (int)hc_min64(ROWS, end - first), .nx = features};
        int64_t neuron = job->term->filters.first + first;
        clear(c);
        for (int b = 0; b < batch; b += DEPTH) {
            hc_span elements = {b, hc_min(batch, b + DEPTH)};
            copy_neurons(pass, elements, neuron, neuron + c.ny, true, scratch);
            multiply(pass, (hc_matrix){scratch, DEPTH},
                     (hc_matrix){hc_array_at(job->post, b), job->post->stride_b}, elements.end - b,
                     c);
        }
    }
}

void hc_dense_backward_weights(hc_dense_pass pass, const hc_tensor *post, const hc_term *term) {
    hc_parallel_for(pass.conn->object.column, term->filters.end - term->filters.first,
                    correlate_neurons, &(backward_job){pass, post, .term = term});
}

static void transpose_features(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    const backward_job *job = context;
    for (int f = (int)first; f < end; f++)
        for (int b = 0; b < job->post->shape.nb; b++)
            hc_array_at(job->transposed, f)[b] = hc_array_at(job->post, b)[f];
}

// These two set c to the gradients of some neurons: a row for each, and a column for each element.
static void take_dots(const backward_job *job, int64_t neuron, hc_span elements, hc_slice_box c) {
    const hc_dense_pass *pass = &job->pass;
    for (int y = 0; y < c.ny; y++)
        for (int b = elements.first; b < elements.end; b++)
            c.values[y * c.stride_y + b - elements.first] =
                pass->scale * pass->conn->object.column->kernels->dot(
                                  features_of(pass), weights_from(pass, neuron + y, 0).values,
                                  hc_array_at(job->post, b));
}

static void take_product(const backward_job *job, int64_t neuron, hc_span elements,
                         hc_slice_box c) {
    const hc_dense_pass *pass = &job->pass;
    memset(c.values, 0, (size_t)(c.ny * c.stride_y) * sizeof *c.values);
    for (int f = 0; f < features_of(pass); f += DEPTH)
        multiply(pass, weights_from(pass, neuron, f),
                 (hc_matrix){hc_array_at(job->transposed, f) + elements.first,
                             job->transposed->stride_b},
                 hc_min(DEPTH, features_of(pass) - f), c);
}

// For a run of neurons in one row of the subdomain.
static void find_gradients(backward_job *job, hc_point at, hc_span run, hc_span elements,
                           float *scratch) {
    hc_dense_pass *pass = &job->pass;
    hc_box whole = {.shape = pass->conn->pre->domain.shape};
    int64_t neuron =
        hc_first_patch(whole, pass->box.origin) + hc_first_patch(whole, at) + run.first;
    int lanes = pass->conn->object.column->kernels->lanes;
    int width = hc_round_up(elements.end - elements.first, lanes);
    hc_slice_box c = {scratch, width, .ny = run.end - run.first, .nx = width};
    (has_small_batch(pass) ? take_dots : take_product)(job, neuron, elements, c);
    for (int b = elements.first; b < elements.end; b++, scratch++) {
        float *to = hc_write_at(&pass->pre, b, at) + run.first;
        for (int64_t i = 0; i < c.ny; i++)
            to[i] = (job->overwrites ? 0 : to[i]) + scratch[i * width];
    }
}

static void return_to_neurons(void *context, int64_t first, int64_t end, int thread) {
    backward_job *job = context;
    hc_shape own = job->pass.box.shape;
    for (hc_span run; first < end;) {
        int64_t row = hc_take_run(&first, hc_min64(end, first + ROWS), own.nx * own.nf, &run);
        for (int b = 0; b < own.nb; b += DEPTH)
            find_gradients(job, hc_start_of_row((hc_box){.shape = own}, row), run,
                           (hc_span){b, hc_min(own.nb, b + DEPTH)},
                           hc_array_at(job->pass.scratch, thread));
    }
}

void hc_dense_backward_data(hc_dense_pass pass, const hc_tensor *post, const hc_tensor *transposed,
                            bool overwrites) {
    const hc_column *column = pass.conn->object.column;
    backward_job job = {pass, post, transposed, .overwrites = overwrites};
    hc_parallel_for(column, features_of(&pass), transpose_features, &job);
    hc_parallel_for(column, hc_element_size(pass.box.shape), return_to_neurons, &job);
}
