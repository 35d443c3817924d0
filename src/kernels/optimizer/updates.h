// The updates of weights: SGD, Adam, and a Hebbian change with momentum and weight decay.
#ifndef HC_KERNELS_OPTIMIZER_UPDATES_H
#define HC_KERNELS_OPTIMIZER_UPDATES_H

#include "kernels/simd/vector.h"

#include <math.h>

// The compiler vectorises these two, with the same roundings as the plain loops.
static void sgd(int64_t count, const hc_descent *step, float *restrict weights,
                const float *restrict gradient, float *restrict velocity) {
    const hc_descent s = *step;
    for (int64_t i = 0; i < count; i++) {
        velocity[i] =
            s.momentum * velocity[i] - s.rate * (s.gain * gradient[i] + s.decay * weights[i]);
        weights[i] += velocity[i];
    }
}

static void adam(int64_t count, const hc_descent *step, float *restrict weights,
                 const float *restrict gradient, float *restrict mean, float *restrict square) {
    const hc_descent s = *step;
    for (int64_t i = 0; i < count; i++) {
        float g = s.gain * gradient[i] + s.decay * weights[i];
        mean[i] += s.mean_gain * (g - mean[i]);
        square[i] += s.square_gain * (g * g - square[i]);
        weights[i] = s.kept * weights[i] -
                     s.rate * mean[i] / (sqrtf(square[i]) * s.deviation_scale + s.epsilon);
    }
}

KERNEL_INLINE void coast_vector(hc_momentum rule, const float *change, float *momentum,
                                float *weights, int lanes) {
    vec weight = vec_load_some(weights, lanes);
    vec high = vec_all(rule.l1_decay), low = vec_all(-rule.l1_decay);
    vec pull = vec_select_below(high, weight, high, vec_select_below(weight, low, low, weight));
    vec step = vec_all(1 - rule.kept) * vec_load_some(change, lanes) +
               vec_all(rule.kept) * vec_load_some(momentum, lanes) -
               vec_all(rule.l2_decay) * weight - pull;
    vec_store_some(momentum, step, lanes);
    vec_store_some(weights, weight + step, lanes);
}

static void apply_momentum(int64_t count, hc_momentum rule, const float *change, float *momentum,
                           float *weights) {
    FOR_EACH_VECTOR(count, coast_vector(rule, change + at, momentum + at, weights + at, lanes));
}

#endif
