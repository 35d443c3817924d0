// The forward pass of a large 3 x 3 x 3 layer by Winograd's F(4,3), with its bias and max-pool. Its
// blocks span several slices, so it cannot work tile by tile.
#include "convolution/method.h"

// Below this many products for one batch element, transforming the weights does not repay.
enum { FEWEST_PRODUCTS = 1 << 25 };

static bool applies(const hc_pass_plan *plan) {
    const hc_conv_problem *problem = plan->problem;
    return problem->kind == HC_CONV_LAYER && plan->pass == HC_FORWARD && problem->allows_rounding &&
           hc_is_3x3x3(&problem->geometry) && problem->pool <= 2;
}

static double cost(const hc_pass_plan *plan) {
    bool repays = plan->source->whole.nz > 1 && hc_direct_products(plan) >= FEWEST_PRODUCTS;
    return repays ? hc_direct_cost(plan) / 4 : INFINITY;
}

// With few blocks each transformed weight is used once, and storing it would be all cost.
static bool set_up(hc_pass_plan *plan) {
    enum { TRANSFORMED_TAPS = (HC_BLOCK_SIDE + 2) * (HC_BLOCK_SIDE + 2) * 3 };
    const hc_kernels *kernels = plan->resources.kernels;
    hc_shape own = plan->source->own.shape;
    plan->scratch_size = kernels->conv3x3x3.winograd_scratch(&plan->geometry);
    plan->packed_pieces = hc_ceil_div(plan->geometry.filters, kernels->lanes);
    if (own.nb * hc_block_count(hc_extent_of(own)) > HC_MOST_BLOCKS)
        plan->packed_size =
            hc_product((int64_t)plan->packed_pieces * kernels->lanes * TRANSFORMED_TAPS, own.nf);
    return true;
}

static void pack(const hc_pass_plan *plan, const float *weights, int panel, float *packed,
                 float *scratch) {
    (void)scratch;
    plan->resources.kernels->conv3x3x3.winograd_weights(&plan->geometry, weights, panel, packed);
}

// A piece of work is a group of blocks of one batch element, for one part of the panels.
typedef struct {
    hc_point size;
    int64_t groups;
    int parts;
} division;

static void convolve_pieces(void *context, int64_t first, int64_t end, int thread) {
    const hc_conv_task *task = context;
    const hc_pass_plan *plan = task->plan;
    const hc_conv_job *job = task->job;
    const division *work = task->details;
    bool is_packed = plan->packed_size > 0;
    for (int64_t piece = first; piece < end; piece++) {
        int element = job->box.first_element + (int)(piece / work->parts / work->groups);
        int part = (int)(piece % work->parts), panels = plan->packed_pieces;
        int64_t block = piece / work->parts % work->groups * HC_MOST_BLOCKS;
        hc_winograd_3d_job volume = {
            &plan->geometry,
            plan->problem->pool,
            work->size,
            is_packed,
            hc_array_at(is_packed ? &plan->packed : plan->problem->weights, job->weight_set),
            hc_tensor_read(plan->problem->bias),
            hc_input_from(plan, job->input, element, job->box.origin),
            hc_field_from(job->result, element, job->box.origin),
            hc_argmax_from(plan, element, job->box.origin)};
        plan->resources.kernels->conv3x3x3.winograd(
            &volume,
            (hc_blocks){block, hc_min64(block + HC_MOST_BLOCKS, hc_block_count(work->size))},
            (hc_span){panels * part / work->parts, panels * (part + 1) / work->parts},
            hc_array_at(&plan->scratch, thread));
    }
}

// Each part transforms the input again, so there are parts only where threads would be idle.
static void run(const hc_pass_plan *plan, const hc_conv_job *job) {
    division work = {hc_unpooled_size(hc_extent_of(job->box.shape), plan->problem->pool)};
    work.groups = (hc_block_count(work.size) + HC_MOST_BLOCKS - 1) / HC_MOST_BLOCKS;
    int64_t groups = work.groups * job->box.shape.nb;
    work.parts =
        (int)hc_min64(plan->packed_pieces, (plan->resources.threads + groups - 1) / groups);
    hc_share_task((hc_conv_task){plan, job, &work}, groups * work.parts, true, convolve_pieces);
}

const hc_conv_method hc_winograd_3d_method = {"3D Winograd", applies, cost,
                                              set_up,        pack,    .run = run};
