#include "train/loss.h"

static void measure(const hc_loss *loss, const hc_loss_row *row, hc_sum *sums) {
    (void)loss;
    row->kernels->add_terms(HC_SQUARES, row->count, 1, row->error, NULL, sums + HC_LOSSES);
    hc_sum_add(sums + HC_WEIGHTS, (double)row->count);
}

static void differentiate(const hc_loss *loss, const hc_loss_row *row, float *gradient) {
    row->kernels->add_scaled(row->count, (float)(2 / loss->batch.weights), row->error, gradient);
}

const hc_loss_type hc_mse_loss = {
    .method.type = {"mse", HC_LOSS, "The mean squared error.", sizeof(hc_method)},
    .measure = measure,
    .differentiate = differentiate,
};
