// A layer's backward-weights pass, which visits only the argmax of each pooling window. A
// 3 x 3 x 3 layer behind a pool of 2 has a kernel of its own, which takes a vector of the channels.
#include "convolution/method.h"

enum { FILTERS_A_PIECE = 64 };

static bool applies(const hc_pass_plan *plan) {
    hc_point dilation = plan->problem->dilation;
    return plan->problem->kind == HC_CONV_LAYER && plan->pass == HC_BACKWARD_WEIGHTS &&
           hc_pool_places(plan->problem) > 1 &&
           hc_max(dilation.z, hc_max(dilation.y, dilation.x)) == 1;
}

static bool goes_by_blocks(const hc_pass_plan *plan) {
    hc_point pool = plan->problem->pool;
    return hc_is_3x3x3(&plan->geometry) && pool.z == 2 && pool.y == 2 && pool.x == 2;
}

// Each product needs a load, and vectors lie along a row of the patch.
static double cost(const hc_pass_plan *plan) {
    int run = plan->geometry.axis[HC_X].patch * plan->geometry.channels;
    return (goes_by_blocks(plan) ? 1.5 : 3) * hc_peak_cycles(plan) / hc_pool_places(plan->problem) *
           hc_in_whole_vectors(plan, run) / run;
}

static int channel_parts(const hc_pass_plan *plan) {
    return goes_by_blocks(plan)
               ? hc_ceil_div(plan->geometry.channels, plan->resources.kernels->lanes)
               : 1;
}

static void correlate_piece(const hc_conv_task *task, const hc_term *term, hc_span filters,
                            int part) {
    const hc_pass_plan *plan = task->plan;
    const hc_conv_layer_kernels *kernels = &plan->resources.kernels->conv_layer;
    hc_point corner = hc_conv_reach(plan->problem, plan->pass, HC_ONES, term->block).origin;
    int64_t size = hc_element_size(hc_patch_shape(&plan->geometry));
    float *sums = term->sums + (filters.first - term->filters.first) * size;
    for (int b = term->block.first_element; b < hc_end_element(term->block); b++) {
        hc_pooled_gradient gradient = hc_gradient_in_box(plan, task->job, b, term->block);
        hc_field input = hc_operand_field(&task->job->x, b, corner);
        if (goes_by_blocks(plan))
            kernels->block_correlate(&gradient, input, part, filters, sums,
                                     b == term->block.first_element);
        else
            kernels->argmax_correlate(&gradient, input, filters, sums,
                                      b == term->block.first_element);
    }
}

static void correlate_pieces(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    const hc_conv_task *task = context;
    int parts = channel_parts(task->plan), width = *(const int *)task->details;
    int groups = hc_ceil_div(task->plan->geometry.filters, width);
    for (int64_t piece = first; piece < end; piece++) {
        const hc_term *term = &task->job->terms[piece / parts / groups];
        int filter = term->filters.first + (int)(piece / parts % groups) * width;
        if (filter < term->filters.end)
            correlate_piece(task, term,
                            (hc_span){filter, hc_min(term->filters.end, filter + width)},
                            (int)(piece % parts));
    }
}

// Groups of filters are smaller only where threads would be idle.
static void run(const hc_pass_plan *plan, const hc_conv_job *job) {
    int64_t parts = (int64_t)job->term_count * channel_parts(plan);
    int width = FILTERS_A_PIECE, filters = plan->geometry.filters;
    while (width > 1 && parts * hc_ceil_div(filters, width) < plan->resources.team.threads)
        width /= 2;
    hc_share_task((hc_conv_task){plan, job, &width}, parts * hc_ceil_div(filters, width), true,
                  correlate_pieces);
}

const hc_conv_method hc_argmax_correlate_method = {"argmax correlate", applies, cost, .run = run};
