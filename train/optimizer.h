// SGD with momentum and Adam, and the schedule of their rate.
#ifndef HC_TRAIN_OPTIMIZER_H
#define HC_TRAIN_OPTIMIZER_H

#include "train/network.h"

typedef struct {
    int kind;
    double rate, momentum, beta1, beta2, epsilon, weight_decay;
    double warmup_steps, warmup_epochs, warmup_from;
    hc_array decay_steps, decay_epochs, decay_factors;
    // The owner sets these, if the schedule is in epochs. The second is the step from which epochs
    // of this length count: 0, unless the data set has changed since the run began.
    double steps_per_epoch, epoch_origin;
} hc_optimizer;

extern const hc_param hc_optimizer_params[];

bool hc_optimizer_resolve(const hc_optimizer *optimizer, const hc_object *owner);
bool hc_optimizer_allocate(const hc_optimizer *optimizer, const hc_network *network);
double hc_learning_rate(const hc_optimizer *optimizer, int64_t step);
// Collective. Finishes the gradients' sums and applies them.
void hc_optimizer_update(const hc_optimizer *optimizer, const hc_network *network);

#endif
