// SGD with momentum, Adam and AdamW, after accumulation and clipping.
//
// A rank keeps moments only for its shard of a parameter. It updates that shard, and the ranks then
// gather the new values.
#ifndef HC_TRAIN_OPTIMIZER_H
#define HC_TRAIN_OPTIMIZER_H

#include "base/sum.h"
#include "train/network.h"

typedef struct {
    int kind, accumulation_steps;
    double momentum, beta1, beta2, epsilon, weight_decay, greatest_norm;

    hc_column *column;
    hc_list shares; // what this rank has of each learned parameter, in the order of the gradients
    int64_t updates;
    int accumulated; // the steps since the last update
    hc_sum *squares; // of the gradients, for each thread
} hc_optimizer;

extern const hc_param hc_optimizer_params[];

bool hc_optimizer_allocate(hc_optimizer *optimizer, const hc_network *network);
// After any checkpoint has been loaded.
void hc_optimizer_restore(hc_optimizer *optimizer);
// Collective. Finishes the gradients' sums, and applies them if an update is due.
void hc_optimizer_step(hc_optimizer *optimizer, double rate);

#endif
