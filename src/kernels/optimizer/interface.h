// The kernels that apply a gradient or a Hebbian change to weights.
#ifndef HC_KERNELS_OPTIMIZER_INTERFACE_H
#define HC_KERNELS_OPTIMIZER_INTERFACE_H

#include "base/common.h"

typedef struct {
    float rate, momentum;
    float gain, decay; // the gradient counts as gain * gradient + decay * weight
    float kept;        // for AdamW: the share of a weight that is left before the step
    float mean_gain, square_gain, deviation_scale, epsilon; // for Adam
} hc_descent;

typedef struct {
    float kept; // the share of the momentum that an update keeps
    float l1_decay, l2_decay;
} hc_momentum;

typedef struct {
    // One step of SGD with momentum, and of Adam.
    void (*sgd)(int64_t count, const hc_descent *step, float *weights, const float *gradient,
                float *velocity);
    void (*adam)(int64_t count, const hc_descent *step, float *weights, const float *gradient,
                 float *mean, float *square);
    // momentum = (1 - kept) change + kept momentum - decay; weights += momentum
    void (*apply_momentum)(int64_t count, hc_momentum rule, const float *change, float *momentum,
                           float *weights);
} hc_optimizer_kernels;

#endif
