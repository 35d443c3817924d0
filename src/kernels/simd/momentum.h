// A Hebbian change, applied with momentum and weight decay.
#ifndef HC_KERNELS_SIMD_MOMENTUM_H
#define HC_KERNELS_SIMD_MOMENTUM_H

#include "kernels/simd/vector.h"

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
