#include "train/loss.h"

static double measure(const hc_method *method, const hc_loss_row *row) {
    (void)method;
    double sum = 0;
    for (int64_t i = 0; i < row->count; i++) {
        double error = (double)row->output[i] - row->target[i];
        sum += error * error;
        if (row->gradient)
            row->gradient[i] = (float)(row->scale * 2 * error);
    }
    return sum;
}

const hc_loss_type hc_mse_loss = {
    .method.type = {"mse", HC_LOSS, "The mean squared error.", sizeof(hc_method)},
    .measure = measure,
};
