// A dictionary's backward-weights pass, which visits only the outputs that are not zero.
#include "convolution/method.h"

static bool applies(const hc_pass_plan *plan) {
    return plan->problem->kind == HC_CONV_DICTIONARY && plan->pass == HC_BACKWARD_WEIGHTS;
}

// The state holds the sums of one batch element.
static bool set_up(hc_pass_plan *plan) {
    plan->state =
        hc_pool_alloc(plan->resources.pool, hc_weight_count(&plan->geometry), sizeof(float));
    return plan->state != NULL;
}

// Threads take whole filters, so each sum has one owner.
static void correlate_filters(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    const hc_pass_plan *plan = ((const hc_conv_task *)context)->plan;
    const hc_conv_job *job = ((const hc_conv_task *)context)->job;
    hc_geometry geometry = plan->problem->geometry;
    geometry.channels = job->input->shape.nf;
    int64_t size = hc_element_size(hc_patch_shape(&geometry)), all = hc_weight_count(&geometry);
    float *sums = plan->state;
    for (int b = job->box.first_element; first < end && b < hc_end_element(job->box); b++) {
        plan->resources.kernels->convolution.correlate(
            &geometry, hc_field_of(job->output, b), hc_field_of(job->input, b), job->box,
            (hc_span){(int)first, (int)end}, job->counts, job->scale, sums);
        for (int64_t at = first * size; at < all; at += geometry.filters * size)
            hc_bank_sums((end - first) * size, sums + at, job->totals + at);
    }
}

static void run(const hc_pass_plan *plan, const hc_conv_job *job) {
    hc_share_task((hc_conv_task){plan, job}, plan->problem->geometry.filters, false,
                  correlate_filters);
}

const hc_conv_method hc_correlate_method = {"correlate", applies, hc_direct_cost, set_up,
                                            .run = run};
