// The dot product, and the optimisers' updates.
#ifndef HC_KERNELS_SIMD_DESCENT_H
#define HC_KERNELS_SIMD_DESCENT_H

#include "kernels/simd/vector.h"

#include <math.h>

static float dot(int64_t count, const float *a, const float *b) {
    vec sums = vec_all(0);
    FOR_EACH_VECTOR(
        count, sums = vec_fma(vec_load_some(a + at, lanes), vec_load_some(b + at, lanes), sums));
    for (int half = LANES / 2; half >= 1; half /= 2) {
        UNROLLED for (int lane = 0; lane < half; lane++) sums[lane] += sums[lane + half];
    }
    return sums[0];
}

// The compiler vectorises these two, with the same roundings as the plain loops.
static void descend(int64_t count, const hc_descent *step, float *restrict weights,
                    float *restrict gradient, float *restrict velocity) {
    const hc_descent s = *step;
    for (int64_t i = 0; i < count; i++) {
        velocity[i] = s.momentum * velocity[i] - s.rate * (gradient[i] + s.decay * weights[i]);
        weights[i] += velocity[i];
        gradient[i] = 0;
    }
}

static void descend_adam(int64_t count, const hc_descent *step, float *restrict weights,
                         float *restrict gradient, float *restrict mean, float *restrict square) {
    const hc_descent s = *step;
    for (int64_t i = 0; i < count; i++) {
        float g = gradient[i] + s.decay * weights[i];
        mean[i] += s.mean_gain * (g - mean[i]);
        square[i] += s.square_gain * (g * g - square[i]);
        weights[i] -= s.rate * mean[i] / (sqrtf(square[i]) * s.deviation_scale + s.epsilon);
        gradient[i] = 0;
    }
}

#endif
