// A dictionary's backward-weights pass, which visits only the outputs that are not zero.
#include "convolution/method.h"

static bool applies(const hc_pass_plan *plan) {
    return plan->problem->kind == HC_CONV_DICTIONARY && plan->pass == HC_BACKWARD_WEIGHTS;
}

// A batch element, with the whole side's first pixel as its origin.
static hc_field field_of(const hc_operand *operand, int element) {
    return (hc_field){hc_operand_at(operand, element, (hc_point){.x = 0}), operand->values.stride_z,
                      operand->values.stride_y};
}

static void correlate_rows(const hc_pass_plan *plan, const hc_conv_job *job, const hc_term *term) {
    hc_geometry geometry = plan->problem->geometry;
    geometry.channels = job->x.values.shape.nf;
    for (int b = term->block.first_element; b < hc_end_element(term->block); b++)
        plan->resources.kernels->convolution.correlate(
            &geometry, field_of(&job->y, b), field_of(&job->x, b), term->block, term->filters,
            job->counts, job->scale, term->sums);
}

static void run(const hc_pass_plan *plan, const hc_conv_job *job) {
    hc_share_rows_of_terms(plan, job, correlate_rows);
}

const hc_conv_method hc_correlate_method = {"correlate", applies, hc_direct_cost, .run = run};
