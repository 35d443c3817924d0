// The difference between an output layer and a target layer.
#ifndef HC_TRAIN_LOSS_H
#define HC_TRAIN_LOSS_H

#include "column/interface/layer.h"

// Over all neurons of some batch elements, on all ranks.
typedef struct {
    double squares, magnitudes, count;
} hc_errors;

typedef struct {
    hc_layer *output, *target;
    int kind;
    hc_errors *rows;
} hc_loss;

extern const hc_param hc_loss_params[];

bool hc_loss_resolve(const hc_loss *loss, const hc_object *owner);
bool hc_loss_allocate(hc_loss *loss);
// Collective. Adds the errors of the first `elements` of the batch. Unless `gradient` is NULL, it
// gets the gradient of the whole batch's loss.
void hc_loss_measure(const hc_loss *loss, int64_t elements, hc_tensor *gradient, hc_errors *errors);
double hc_loss_value(const hc_loss *loss, hc_errors errors);

#endif
