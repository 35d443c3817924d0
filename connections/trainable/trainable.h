// What Conv3DConn and DenseConn share: weights and a bias that a trainer can change.
#ifndef HC_CONNECTIONS_TRAINABLE_TRAINABLE_H
#define HC_CONNECTIONS_TRAINABLE_TRAINABLE_H

#include "connections/weighted.h"
#include "io/weights/parameter.h"

typedef struct {
    hc_weighted_conn base;
    bool has_bias;
    const char *bias_file;
    hc_method *initializer;
    hc_parameter weights, bias;
} hc_trainable;

// A type's own parameters stand between hc_conn_head_params and these.
extern const hc_param hc_trainable_tail_params[];

// The weights' geometry and .npy shape must be set.
bool hc_trainable_resolve(hc_trainable *self);
bool hc_trainable_allocate(hc_trainable *self);
bool hc_trainable_initialize(hc_object *object);

#endif
