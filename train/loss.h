// The difference between an output layer and a target layer, which a trainer minimises.
//
// A new loss is a file in train/losses that defines an hc_loss_type, and a line in
// library/types/training.def. Like any method, it may have parameters of its own.
#ifndef HC_TRAIN_LOSS_H
#define HC_TRAIN_LOSS_H

#include "column/interface/layer.h"

// One row of pixels, with their features next to each other.
typedef struct {
    int64_t count;
    int features;
    const float *output, *target;
    float *gradient; // NULL in validation
    double scale;    // the share that one neuron has in the mean over the batch
} hc_loss_row;

typedef struct {
    hc_method_type method;
    // Returns the sum of the row's losses, and sets the gradient to `scale` times the derivative of
    // that by the output. Runs on many threads at once.
    double (*measure)(const hc_method *method, const hc_loss_row *row);
} hc_loss_type;

// Sums over all neurons of some batch elements, on all ranks.
typedef struct {
    double loss, magnitudes, count; // the second is that of the absolute errors
} hc_errors;

typedef struct {
    hc_layer *output, *target;
    hc_method *method;
    hc_reduction losses, magnitudes;
    hc_partial_sum *totals; // of both
} hc_loss;

extern const hc_param hc_loss_params[];

bool hc_loss_resolve(const hc_loss *loss, const hc_object *owner);
bool hc_loss_allocate(hc_loss *loss);
// Collective. Adds the errors of the first `elements` of the batch. Unless `gradient` is NULL, it
// gets the gradient of the whole batch's loss.
void hc_loss_measure(hc_loss *loss, int64_t elements, hc_tensor *gradient, hc_errors *errors);

#endif
