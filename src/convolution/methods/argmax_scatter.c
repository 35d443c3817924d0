// A layer's backward-data pass, which visits only the argmax of each pooling window.
#include "convolution/method.h"

// Each slab of the input fetches all its weights again.
enum { FEWEST_PIXELS_A_SLAB = 1 << 13 };

static bool applies(const hc_pass_plan *plan) {
    return plan->problem->kind == HC_CONV_LAYER && plan->pass == HC_BACKWARD_DATA;
}

// A piece of work is a slab of the slices of one batch element, for one part of the channels.
typedef struct {
    hc_span slices; // counted from the box's corner
    int slabs, parts, part_width;
    bool is_3x3x3; // behind a pool of 2, which has a kernel of its own
} division;

static void scatter_slabs(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    const hc_conv_task *task = context;
    const hc_kernels *kernels = task->plan->resources.kernels;
    const division *work = task->details;
    const float *weights = hc_weights_by_source(task->plan, task->job->weight_set);
    int64_t depth = work->slices.end - work->slices.first;
    for (int64_t piece = first; piece < end; piece++) {
        int64_t slab = piece % work->slabs;
        int channel = (int)(piece / work->slabs % work->parts) * work->part_width;
        int element = task->job->box.first_element + (int)(piece / work->slabs / work->parts);
        hc_pooled_gradient gradient = hc_gradient_in_box(task->plan, task->job, element);
        hc_field input =
            hc_input_from(task->plan, task->job->result, element, task->job->box.origin);
        hc_span slices = {work->slices.first + (int)(depth * slab / work->slabs),
                          work->slices.first + (int)(depth * (slab + 1) / work->slabs)};
        hc_span channels = {channel,
                            hc_min(gradient.geometry->channels, channel + work->part_width)};
        if (work->is_3x3x3)
            kernels->conv3x3x3.argmax_scatter(&gradient, weights, input, slices, channels);
        else
            kernels->convolution.argmax_scatter(&gradient, weights, input, slices);
    }
}

// What falls beyond the whole input in z belongs to the padding, and is dropped.
static hc_span slices_reached(const hc_conv_problem *problem, hc_box box) {
    hc_axis axis = problem->geometry.axis[HC_Z];
    int corner = problem->input.own.origin.z + box.origin.z * problem->pool * axis.stretch;
    int end = hc_head(axis, box.shape.nz * problem->pool - 1) + axis.patch;
    return (hc_span){hc_max(-axis.pad, -corner), hc_min(end, problem->input.whole.nz - corner)};
}

static void run(const hc_pass_plan *plan, const hc_conv_job *job) {
    const hc_conv_problem *problem = plan->problem;
    hc_shape own = problem->input.own.shape;
    division work = {slices_reached(problem, job->box),
                     .is_3x3x3 = hc_is_3x3x3(&problem->geometry) && problem->pool == 2};
    work.part_width = work.is_3x3x3 ? 2 * plan->resources.kernels->lanes : own.nf;
    work.parts = hc_ceil_div(own.nf, work.part_width);
    int64_t volumes = (int64_t)job->box.shape.nb * work.parts;
    int64_t by_size = hc_element_size(own) / own.nf / FEWEST_PIXELS_A_SLAB;
    // The fewest slabs of which each thread gets as many.
    int64_t even = 1;
    while (even * volumes % plan->resources.threads != 0)
        even++;
    work.slabs = (int)hc_min64(work.slices.end - work.slices.first, hc_max64(by_size, even));
    hc_share_task((hc_conv_task){plan, job, &work}, volumes * work.slabs, true, scatter_slabs);
}

const hc_conv_method hc_argmax_scatter_method = {"argmax scatter", applies, hc_direct_cost,
                                                 .run = run};
