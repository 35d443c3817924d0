#include "train/loss.h"

static double measure(const hc_method *method, const hc_loss_row *row) {
    (void)method;
    double sum = 0;
    for (int64_t i = 0; i < row->count; i++) {
        double error = (double)row->output[i] - row->target[i];
        sum += fabs(error);
        if (row->gradient)
            row->gradient[i] = (float)(row->scale * ((error > 0) - (error < 0)));
    }
    return sum;
}

const hc_loss_type hc_mae_loss = {
    .method.type = {"mae", HC_LOSS, "The mean absolute error.", sizeof(hc_method)},
    .measure = measure,
};
