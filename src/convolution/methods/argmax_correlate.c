// A layer's backward-weights pass, which visits only the argmax of each pooling window.
#include "convolution/method.h"

static bool applies(const hc_pass_plan *plan) {
    return plan->problem->kind == HC_CONV_LAYER && plan->pass == HC_BACKWARD_WEIGHTS;
}

// Each row is summed by itself first, which keeps the rounding of a large volume small.
static void add_bias_gradient(const hc_kernels *kernels, const hc_conv_job *job, hc_span features) {
    hc_box box = job->box;
    enum { AT_ONCE = 64 };
    int64_t rows = (int64_t)box.shape.nz * box.shape.ny;
    for (int64_t row = 0; row < box.shape.nb * rows; row++) {
        const float *values = hc_read_at(job->output, box.first_element + (int)(row / rows),
                                         hc_start_of_row(box, row % rows));
        for (int first = features.first; first < features.end; first += AT_ONCE) {
            int count = hc_min(AT_ONCE, features.end - first);
            float row_sums[AT_ONCE] = {0};
            for (int64_t x = 0; x < box.shape.nx; x++)
                for (int f = 0; f < count; f++)
                    row_sums[f] += values[x * job->output->shape.nf + first + f];
            kernels->add_scaled(count, job->scale, row_sums, job->bias_sums + first);
        }
    }
}

// Threads take whole filters, so each sum has one owner.
static void correlate_filters(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    const hc_pass_plan *plan = ((const hc_conv_task *)context)->plan;
    const hc_conv_job *job = ((const hc_conv_task *)context)->job;
    hc_span filters = {(int)first, (int)end};
    for (int b = job->box.first_element; first < end && b < hc_end_element(job->box); b++) {
        hc_pooled_gradient gradient = hc_gradient_in_box(plan, job, b);
        plan->resources.kernels->convolution.argmax_correlate(
            &gradient, hc_input_from(plan, job->input, b, job->box.origin), filters, job->sums);
    }
    if (job->bias_sums)
        add_bias_gradient(plan->resources.kernels, job, filters);
}

static void run(const hc_pass_plan *plan, const hc_conv_job *job) {
    hc_share_task((hc_conv_task){plan, job}, plan->problem->geometry.filters, false,
                  correlate_filters);
}

const hc_conv_method hc_argmax_correlate_method = {"argmax correlate", applies, hc_direct_cost,
                                                   .run = run};
