// A layer's backward-data pass, which visits only the argmax of each pooling window.
#include "convolution/method.h"

#include <string.h>

// A brick of the input is so long, and is otherwise as large as the kernel's lists allow.
enum { LONGEST_BRICK = 64, WIDEST_BRICK = 8, WIDEST_REACH = HC_LARGEST_SCATTERED_PATCH - 1 };
enum { NARROWEST_PART = 32 };

_Static_assert((WIDEST_BRICK / 2 + WIDEST_REACH) * (WIDEST_BRICK / 2 + WIDEST_REACH) *
                       (LONGEST_BRICK + WIDEST_REACH) <=
                   HC_MOST_SCATTERED_SUMS,
               "the longest brick has the widest reach");

// A piece of work is a brick of one batch element, for one part of the channels.
typedef struct {
    hc_point brick;
    hc_shape bricks;
    int parts, part_width;
} division;

static bool applies(const hc_pass_plan *plan) {
    const hc_conv_problem *problem = plan->problem;
    const hc_axis *axis = plan->geometry.axis;
    bool fits = problem->kind == HC_CONV_LAYER && plan->pass == HC_BACKWARD_DATA &&
                problem->pool.x == 2 && (axis[HC_X].patch == 3 || axis[HC_X].patch == 5);
    for (int a = 0; a < HC_AXES; a++)
        fits = fits && axis[a].stretch == 1 && problem->dilation.at[a] == 1 &&
               axis[a].patch <= HC_LARGEST_SCATTERED_PATCH;
    return fits;
}

// Each product needs a load, and each pixel's list of features ends in a mispredicted branch.
static double cost(const hc_pass_plan *plan) {
    int channels = plan->geometry.channels, width = 2 * plan->resources.kernels->lanes;
    double listed = (double)hc_min(64, plan->geometry.filters) / hc_pool_places(plan->problem);
    return (1 + 3 / listed) * hc_peak_cycles(plan) / hc_pool_places(plan->problem) *
           hc_ceil_div(channels, width) * width / channels;
}

static void clear_channels(hc_field input, hc_shape shape, hc_span channels) {
    for (int64_t z = 0; z < shape.nz; z++)
        for (int64_t y = 0; y < shape.ny; y++)
            for (int64_t x = 0; x < shape.nx; x++)
                memset(input.origin + z * input.stride_z + y * input.stride_y + x * shape.nf +
                           channels.first,
                       0, (size_t)(channels.end - channels.first) * sizeof(float));
}

// Beyond the edge of an output that is not periodic there is no gradient to look at.
static void scatter_brick(const hc_pass_plan *plan, const hc_conv_job *job, hc_box brick,
                          hc_span channels) {
    const hc_conv_problem *problem = plan->problem;
    hc_field input = hc_operand_field(&job->x, brick.first_element, brick.origin);
    if (job->overwrites)
        clear_channels(input, brick.shape, channels);
    hc_box reach = hc_conv_reach(problem, plan->pass, HC_ONES, brick);
    if (!problem->is_periodic &&
        !hc_box_intersect(reach, (hc_box){.shape = problem->output.whole}, &reach))
        return;
    for (int a = 0; a < HC_AXES; a++)
        brick.origin.at[a] -=
            hc_head(plan->geometry.axis[a], reach.origin.at[a] * problem->pool.at[a]);
    hc_pooled_gradient gradient = hc_gradient_in_box(plan, job, brick.first_element, reach);
    plan->resources.kernels->conv_layer.argmax_scatter(
        &gradient, hc_array_at(problem->weights, job->weight_set), input, brick, channels);
}

static void scatter_pieces(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    const hc_conv_task *task = context;
    const division *work = task->details;
    int64_t each = hc_element_size(work->bricks);
    for (int64_t piece = first; piece < end; piece++) {
        hc_box brick = task->job->box;
        hc_point at = hc_point_at(work->bricks, piece / work->parts % each);
        brick.first_element += (int)(piece / work->parts / each);
        brick.shape.nb = 1;
        for (int a = 0; a < HC_AXES; a++) {
            int before = at.at[a] * work->brick.at[a];
            brick.origin.at[a] += before;
            brick.shape.extent[a] = hc_min(work->brick.at[a], brick.shape.extent[a] - before);
        }
        int channel = (int)(piece % work->parts) * work->part_width;
        scatter_brick(task->plan, task->job, brick,
                      (hc_span){channel, hc_min(brick.shape.nf, channel + work->part_width)});
    }
}

// Each part lists the argmax again, so parts are narrow only where threads would be idle.
static void run(const hc_pass_plan *plan, const hc_conv_job *job) {
    hc_shape shape = job->box.shape;
    division work = {{.z = shape.nx > LONGEST_BRICK / 4 ? WIDEST_BRICK / 2 : WIDEST_BRICK,
                      .y = shape.nx > LONGEST_BRICK / 2 ? WIDEST_BRICK / 2 : WIDEST_BRICK,
                      .x = LONGEST_BRICK},
                     {.nb = shape.nb, .nf = 1},
                     .part_width = 4 * NARROWEST_PART};
    for (int a = 0; a < HC_AXES; a++)
        work.bricks.extent[a] = hc_ceil_div(shape.extent[a], work.brick.at[a]);
    while (work.part_width > NARROWEST_PART &&
           hc_shape_size(work.bricks) * hc_ceil_div(shape.nf, work.part_width) <
               4LL * plan->resources.team.threads)
        work.part_width /= 2;
    work.parts = hc_ceil_div(shape.nf, work.part_width);
    hc_share_task((hc_conv_task){plan, job, &work}, hc_shape_size(work.bricks) * work.parts, true,
                  scatter_pieces);
}

const hc_conv_method hc_argmax_scatter_method = {"argmax scatter", applies, cost, .run = run};
