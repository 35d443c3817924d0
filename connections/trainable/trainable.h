// What Conv3DConn and DenseConn share: weights and a bias that a trainer can change.
#ifndef HC_CONNECTIONS_TRAINABLE_TRAINABLE_H
#define HC_CONNECTIONS_TRAINABLE_TRAINABLE_H

#include "base/sum.h"
#include "connections/weighted.h"
#include "io/weights/parameter.h"

typedef struct {
    hc_weighted_conn base;
    bool has_bias;
    const char *bias_file;
    hc_method *initializer;
    hc_parameter weights, bias;
    hc_sum *bias_sums; // a post feature's for each thread, if the bias is learned
} hc_trainable;

// A type's own parameters stand between hc_conn_head_params and these.
extern const hc_param hc_trainable_tail_params[];

// The weights' geometry and .npy shape must be set.
bool hc_trainable_resolve(hc_trainable *self);
bool hc_trainable_allocate(hc_trainable *self);
bool hc_trainable_initialize(hc_object *object);
// In the backward pass. Collective.
void hc_find_bias_gradient(hc_trainable *self, const hc_backward *job);

#endif
