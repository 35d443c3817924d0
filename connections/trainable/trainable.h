// What Conv3DConn and DenseConn share: weights and a bias that a trainer can change.
#ifndef HC_CONNECTIONS_TRAINABLE_TRAINABLE_H
#define HC_CONNECTIONS_TRAINABLE_TRAINABLE_H

#include "connections/weighted.h"
#include "io/npy.h"

typedef struct {
    const char *suffix; // after the connection's name, in checkpoints and exported files
    bool is_bias;
    hc_weights values;
    hc_npy_shape npy_shape;
    bool npy_is_transposed; // in a .npy file the kernel's index is the last, not the first

    // A trainer that learns the parameter makes these.
    hc_weights gradient, moments[2];
    hc_running_sum sum;
} hc_parameter;

typedef struct {
    hc_weighted_conn base;
    bool has_bias;
    const char *bias_file;
    hc_method *initializer;
    hc_parameter weights, bias;
} hc_trainable;

// A type's own parameters stand between these.
extern const hc_param hc_trainable_head_params[], hc_trainable_tail_params[];

// The weights' geometry and .npy shape must be set.
bool hc_trainable_resolve(hc_trainable *self);
bool hc_trainable_allocate(hc_trainable *self);
bool hc_trainable_initialize(hc_object *object);

// NULL unless a trainer is learning it.
float *hc_gradient_of(hc_parameter *parameter);
// Adds to the bias's gradient, for a span of the features.
void hc_backpropagate_bias(const hc_backward *job, hc_span features);
// Writes FOLDER/NAME<suffix>.npy, in the order in which FileWeight and initBiasFile read it.
bool hc_export_parameter(const hc_conn *conn, const hc_parameter *parameter, const char *folder);

#endif
