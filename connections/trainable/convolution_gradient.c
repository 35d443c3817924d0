#include "connections/trainable/convolution_gradient.h"

#include "column/step/threads.h"

// A narrow layer has too few features to share among many threads, so its volume is shared too.
enum { FEATURES_A_PIECE = 64, WANTED_PIECES = 32, FEWEST_BRICKS_A_CHUNK = 16 };
// Each slab of the input fetches all its weights again.
enum { FEWEST_PIXELS_A_SLAB = 1 << 13 };

typedef struct {
    hc_convolution_gradient *self;
    const hc_backward *job;
    const hc_kernels *kernels;
    const hc_geometry *window;
    float *weights, *bias; // their gradients
    int input_parts, slabs;
} backward_pass;

static bool has_cube_kernels(const hc_convolution *forward) {
    return hc_is_cube_of_three(&forward->conn->weights->geometry) && forward->pool == 2;
}

static int input_vectors(const hc_conn *conn) {
    return hc_ceil_div(conn->weights->geometry.post_features, conn->object.column->kernels->lanes);
}

static int pieces_a_chunk(const hc_conn *conn) {
    return input_vectors(conn) *
           hc_ceil_div(conn->weights->geometry.pre_features, FEATURES_A_PIECE);
}

bool hc_convolution_gradient_allocate(hc_convolution_gradient *self,
                                      const hc_convolution *forward) {
    const hc_conn *conn = forward->conn;
    hc_column *column = conn->object.column;
    hc_shape pre = hc_subdomain_of(&column->grid, conn->pre->domain).shape;
    self->forward = forward;
    self->chunks =
        (int)hc_min64(hc_ceil_div(WANTED_PIECES, pieces_a_chunk(conn)),
                      1 + pre.nb * hc_brick_count(hc_extent_of(pre)) / FEWEST_BRICKS_A_CHUNK);
    hc_shape sums = {.nb = self->chunks - 1,
                     .nz = 1,
                     .ny = 1,
                     .nx = (int)conn->weights->kernels,
                     .nf = (int)conn->weights->patch_size + 1};
    return !has_cube_kernels(forward) ||
           hc_tensor_create(&self->partial_sums, &column->pool, sums, (hc_point){.x = 0});
}

static hc_pooled_gradient gradient_of(const backward_pass *pass, int element) {
    const hc_convolution *forward = pass->self->forward;
    hc_shape subdomain = pass->job->post->shape;
    return (hc_pooled_gradient){pass->window,
                                forward->pool,
                                hc_extent_of(subdomain),
                                hc_field_of(pass->job->post, element),
                                pass->job->scale,
                                forward->winners + element * hc_element_size(subdomain)};
}

static void correlate_features(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    const backward_pass *pass = context;
    hc_span features = {(int)first, (int)end};
    for (int b = 0; first < end && b < pass->job->post->shape.nb; b++) {
        hc_pooled_gradient gradient = gradient_of(pass, b);
        pass->kernels->correlate_pooled(&gradient,
                                        hc_field_of(hc_published(pass->job->conn->pre, 0), b),
                                        features, pass->weights);
    }
    hc_backpropagate_bias(pass->job, features);
}

static float *partial_sums(const backward_pass *pass, int chunk) {
    hc_tensor *sums = &pass->self->partial_sums;
    return hc_tensor_write(sums) + (chunk - 1) * sums->stride_b;
}

static void correlate_chunk(const backward_pass *pass, int chunk, int vector, hc_span features) {
    const hc_conn *conn = pass->job->conn;
    const hc_tensor *input = hc_published(conn->pre, 0);
    float *weights = chunk == 0 ? pass->weights : partial_sums(pass, chunk);
    float *bias = chunk == 0 ? pass->bias : weights + hc_arbor_size(conn->weights);
    int64_t each = hc_brick_count(hc_extent_of(input->shape)), all = each * input->shape.nb;
    int64_t first = all * chunk / pass->self->chunks, end = all * (chunk + 1) / pass->self->chunks;
    for (int b = (int)(first / each); b * each < end; b++) {
        hc_pooled_gradient gradient = gradient_of(pass, b);
        hc_bricks bricks = {hc_max64(0, first - b * each), hc_min64(each, end - b * each)};
        pass->kernels->correlate_cube(&gradient, hc_field_of(input, b), bricks, vector, features,
                                      weights, bias);
    }
}

static void correlate_pieces(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    const backward_pass *pass = context;
    int vectors = input_vectors(pass->job->conn), pieces = pieces_a_chunk(pass->job->conn);
    for (int piece = (int)first; piece < end; piece++) {
        int feature = piece % pieces / vectors * FEATURES_A_PIECE;
        hc_span features = {feature,
                            hc_min(pass->window->pre_features, feature + FEATURES_A_PIECE)};
        correlate_chunk(pass, piece / pieces, piece % vectors, features);
    }
}

static void move_sums(const backward_pass *pass, int64_t count, float *from, float *to) {
    if (to)
        pass->kernels->add_scaled(count, 1, from, to);
    hc_fill(from, count, 0);
}

static void add_chunks(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    const backward_pass *pass = context;
    const hc_weights *weights = pass->job->conn->weights;
    for (int chunk = 1; chunk < pass->self->chunks; chunk++) {
        float *sums = partial_sums(pass, chunk);
        move_sums(pass, (end - first) * weights->patch_size, sums + first * weights->patch_size,
                  pass->weights + first * weights->patch_size);
        move_sums(pass, end - first, sums + hc_arbor_size(weights) + first,
                  pass->bias ? pass->bias + first : NULL);
    }
}

// Threads take slabs of the pre layer's slices, for one part of its features. What falls beyond it
// in z is padding's, and is dropped.
static void scatter_slabs(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    const backward_pass *pass = context;
    hc_tensor *pre = pass->job->pre;
    hc_shape shape = pre->shape;
    const float *weights = hc_weights_read(pass->job->conn->weights, 0);
    for (; first < end; first++) {
        int64_t slab = first % pass->slabs;
        int part = (int)(first / pass->slabs % pass->input_parts);
        int b = (int)(first / pass->slabs / pass->input_parts), width = 2 * pass->kernels->lanes;
        hc_pooled_gradient gradient = gradient_of(pass, b);
        hc_writable_field input = {hc_tensor_write(pre) + b * pre->stride_b, pre->stride_z,
                                   pre->stride_y};
        hc_span slices = {(int)(shape.nz * slab / pass->slabs),
                          (int)(shape.nz * (slab + 1) / pass->slabs)};
        if (has_cube_kernels(pass->self->forward))
            pass->kernels->scatter_cube(
                &gradient, weights, input, slices,
                (hc_span){part * width, hc_min(shape.nf, (part + 1) * width)});
        else
            pass->kernels->scatter_pooled(&gradient, weights, input, slices);
    }
}

static void backpropagate_to_input(backward_pass *pass) {
    const hc_conn *conn = pass->job->conn;
    const hc_column *column = conn->object.column;
    hc_shape shape = pass->job->pre->shape;
    pass->input_parts =
        has_cube_kernels(pass->self->forward) ? hc_ceil_div(input_vectors(conn), 2) : 1;
    int64_t volumes = (int64_t)shape.nb * pass->input_parts;
    int64_t by_size = hc_element_size(shape) / shape.nf / FEWEST_PIXELS_A_SLAB;
    // The fewest slabs of which each thread gets as many.
    int64_t even = 1;
    while (even * volumes % column->threads != 0)
        even++;
    pass->slabs = (int)hc_min64(shape.nz, hc_max64(by_size, even));
    hc_parallel_for_dynamic(column, volumes * pass->slabs, 1, scatter_slabs, pass);
}

void hc_convolution_backpropagate(hc_convolution_gradient *self, const hc_backward *job) {
    const hc_column *column = job->conn->object.column;
    hc_trainable *conn = (hc_trainable *)job->conn;
    bool is_cube = has_cube_kernels(self->forward);
    backward_pass pass = {self,
                          job,
                          column->kernels,
                          &job->conn->weights->geometry,
                          hc_gradient_of(&conn->weights),
                          hc_gradient_of(&conn->bias)};
    if (pass.weights && is_cube) {
        hc_parallel_for_dynamic(column, (int64_t)self->chunks * pieces_a_chunk(job->conn), 1,
                                correlate_pieces, &pass);
        hc_parallel_for(column, job->post->shape.nf, add_chunks, &pass);
    } else if (pass.weights) {
        hc_parallel_for(column, job->post->shape.nf, correlate_features, &pass);
    }
    if (job->pre)
        backpropagate_to_input(&pass);
}
