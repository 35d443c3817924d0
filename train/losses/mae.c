#include "train/loss.h"

static void measure(const hc_loss *loss, const hc_loss_row *row, hc_sum *sums) {
    (void)loss;
    row->kernels->add_terms(HC_MAGNITUDES, row->count, 1, row->error, NULL, sums + HC_LOSSES);
    hc_sum_add(sums + HC_WEIGHTS, (double)row->count);
}

static void differentiate(const hc_loss *loss, const hc_loss_row *row, float *gradient) {
    float share = (float)(1 / loss->batch.weights);
#pragma omp simd
    for (int64_t i = 0; i < row->count; i++)
        gradient[i] += share * (float)((row->error[i] > 0) - (row->error[i] < 0));
}

const hc_loss_type hc_mae_loss = {
    .method.type = {"mae", HC_LOSS, "The mean absolute error.", sizeof(hc_method)},
    .measure = measure,
    .differentiate = differentiate,
};
