// The backward-weights pass of a 3 x 3 x 3 layer behind a pool of 2, block by block.
//
// A narrow layer has too few features to share among many threads, so the blocks are cut into
// chunks too, by the shape alone. Each chunk but the first has sums of its own, for the weights and
// then the bias, and those are added in order.
#include "convolution/method.h"

enum { FILTERS_A_PIECE = 64, WANTED_PIECES = 32, FEWEST_BLOCKS_A_CHUNK = 16, TAPS = 27 };

typedef struct {
    int vectors, pieces, chunks; // of the channels; in a chunk; in all
    int64_t weights;
    hc_tensor chunk_sums;
} division;

static bool applies(const hc_pass_plan *plan) {
    return plan->problem->kind == HC_CONV_LAYER && plan->pass == HC_BACKWARD_WEIGHTS &&
           hc_is_3x3x3(&plan->problem->geometry) && plan->problem->pool == 2;
}

static double cost(const hc_pass_plan *plan) {
    return hc_direct_cost(plan) / 2;
}

static bool set_up(hc_pass_plan *plan) {
    division *self = plan->state = hc_pool_alloc(plan->resources.pool, 1, sizeof *self);
    if (!self)
        return false;
    hc_shape own = plan->problem->input.own.shape;
    int filters = plan->problem->geometry.filters;
    self->vectors = hc_ceil_div(own.nf, plan->resources.kernels->lanes);
    self->pieces = self->vectors * hc_ceil_div(filters, FILTERS_A_PIECE);
    self->chunks =
        (int)hc_min64(hc_ceil_div(WANTED_PIECES, self->pieces),
                      1 + own.nb * hc_block_count(hc_extent_of(own)) / FEWEST_BLOCKS_A_CHUNK);
    self->weights = (int64_t)filters * TAPS * own.nf;
    return hc_arrays_create(&self->chunk_sums, plan->resources.pool, self->chunks - 1,
                            self->weights + filters);
}

static void correlate_chunk(const hc_conv_task *task, int chunk, int vector, hc_span filters) {
    const division *self = task->plan->state;
    const hc_conv_job *job = task->job;
    float *sums = chunk == 0 ? job->sums : hc_array_at(&self->chunk_sums, chunk - 1);
    int64_t each = hc_block_count(hc_unpooled_size(hc_extent_of(job->box.shape), 2));
    int64_t all = each * job->box.shape.nb, first = all * chunk / self->chunks,
            end = all * (chunk + 1) / self->chunks;
    for (int b = (int)(first / each); b * each < end; b++) {
        int element = job->box.first_element + b;
        hc_pooled_gradient gradient = hc_gradient_in_box(task->plan, job, element);
        task->plan->resources.kernels->conv3x3x3.argmax_correlate(
            &gradient, hc_input_from(task->plan, job->input, element, job->box.origin),
            (hc_blocks){hc_max64(0, first - b * each), hc_min64(each, end - b * each)}, vector,
            filters, sums, chunk == 0 ? job->bias_sums : sums + self->weights);
    }
}

static void correlate_pieces(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    const hc_conv_task *task = context;
    const division *self = task->plan->state;
    for (int piece = (int)first; piece < end; piece++) {
        int filter = piece % self->pieces / self->vectors * FILTERS_A_PIECE;
        hc_span filters = {filter,
                           hc_min(task->plan->problem->geometry.filters, filter + FILTERS_A_PIECE)};
        correlate_chunk(task, piece / self->pieces, piece % self->vectors, filters);
    }
}

static void move_sums(const hc_conv_task *task, float *from, float *to, int64_t first,
                      int64_t end) {
    if (to)
        task->plan->resources.kernels->add_scaled(end - first, 1, from + first, to + first);
    hc_fill(from + first, end - first, 0);
}

static void add_chunks(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    const hc_conv_task *task = context;
    const division *self = task->plan->state;
    int64_t size = (int64_t)TAPS * task->plan->problem->geometry.channels;
    for (int chunk = 1; chunk < self->chunks; chunk++) {
        float *sums = hc_array_at(&self->chunk_sums, chunk - 1);
        move_sums(task, sums, task->job->sums, first * size, end * size);
        move_sums(task, sums + self->weights, task->job->bias_sums, first, end);
    }
}

static void run(const hc_pass_plan *plan, const hc_conv_job *job) {
    const division *self = plan->state;
    hc_share_task((hc_conv_task){plan, job}, (int64_t)self->chunks * self->pieces, true,
                  correlate_pieces);
    hc_share_task((hc_conv_task){plan, job}, plan->problem->geometry.filters, false, add_chunks);
}

const hc_conv_method hc_block_correlate_method = {"block correlate", applies, cost, set_up,
                                                  .run = run};
