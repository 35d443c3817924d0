// As PyTorch's BCEWithLogitsLoss, whose pos_weight is classWeights.
#include "train/loss.h"

static void measure(const hc_loss *loss, const hc_loss_row *row, hc_sum *sums) {
    double count = 0;
    for (int64_t at = 0; at < row->count; at += row->features) {
        double pixel = 0;
        for (int f = 0; f < row->features; f++) {
            float z = row->logits[at + f], t = row->target[at + f];
            // -log of the likelier side, to which the other adds the logit's size.
            double least = log1pf(expf(-fabsf(z)));
            pixel += hc_class_weight(loss, f) * t * (least + (z < 0 ? -z : 0)) +
                     (row->counts[at + f] - t) * (least + (z > 0 ? z : 0));
            count += row->counts[at + f];
        }
        hc_sum_add(sums + HC_LOSSES, pixel);
    }
    hc_sum_add(sums + HC_WEIGHTS, count);
}

static void differentiate(const hc_loss *loss, const hc_loss_row *row, float *gradient) {
    double share = hc_mean_of(1, loss->batch.weights);
    for (int64_t at = 0; at < row->count; at += row->features) {
        for (int f = 0; f < row->features; f++) {
            double t = row->target[at + f], p = row->output[at + f];
            gradient[at + f] += (float)(share * ((row->counts[at + f] - t) * p -
                                                 hc_class_weight(loss, f) * t * (1 - p)));
        }
    }
}

const hc_loss_type hc_binary_cross_entropy_loss = {
    .method.type = {"binaryCrossEntropy", HC_LOSS,
                    "The mean of -t log p - (1 - t) log(1 - p), for a sigmoid p; classWeights "
                    "multiply the first term.",
                    sizeof(hc_class_loss), hc_class_loss_params},
    .activation = "sigmoid",
    .measure = measure,
    .differentiate = differentiate,
};
