// The functions that act on each value alone, and their derivatives. A NaN stays a NaN.
#ifndef HC_KERNELS_ACTIVATION_FUNCTIONS_H
#define HC_KERNELS_ACTIVATION_FUNCTIONS_H

#include "kernels/simd/elementary.h"

// The compiler drops the half that a caller leaves unused.
typedef struct {
    vec value, slope;
} tangent;

KERNEL_INLINE vec vec_magnitude(vec x) {
    return (vec)((vec_bits)x & INT32_MAX);
}

KERNEL_INLINE tangent sigmoid_at(vec x) {
    vec small = vec_exp(-vec_magnitude(x)), upper = 1 / (1 + small);
    return (tangent){vec_where(x < 0, small * upper, upper), small * upper * upper};
}

KERNEL_INLINE tangent tanh_at(vec x) {
    vec fall = vec_expm1(-2 * vec_magnitude(x)), size = (0 - fall) / (2 + fall);
    return (tangent){vec_where(x < 0, -size, size), (1 - size) * (1 + size)};
}

// The normal distribution, to 1e-7, by formula 26.2.17 of Abramowitz and Stegun.
KERNEL_INLINE tangent normal_at(vec x) {
    vec density = 0.398942280F * vec_exp(-0.5F * x * x);
    vec t = 1 / (1 + 0.2316419F * vec_magnitude(x));
    vec series = 1.781477937F + t * (-1.821255978F + t * 1.330274429F);
    vec tail = density * t * (0.319381530F + t * (-0.356563782F + t * series));
    return (tangent){vec_where(x < 0, tail, 1 - tail), density};
}

// Hendrycks and Gimpel's approximation of it, by (1 + tanh u) / 2 = sigmoid(2 u).
KERNEL_INLINE tangent nearly_normal_at(vec x) {
    const float first = 1.595769122F, third = 0.044715F * first, flat_from = 20;
    x = vec_where(vec_magnitude(x) > flat_from,
                  vec_where(x < 0, vec_all(-1), vec_all(1)) * flat_from, x);
    tangent sigmoid = sigmoid_at(x * (first + third * x * x));
    return (tangent){sigmoid.value, sigmoid.slope * (first + 3 * third * x * x)};
}

KERNEL_INLINE tangent gated(vec x, tangent gate) {
    return (tangent){x * gate.value, gate.value + x * gate.slope};
}

KERNEL_INLINE tangent smooth_function_at(hc_function function, vec x) {
    return function == HC_TANH      ? tanh_at(x)
           : function == HC_SIGMOID ? sigmoid_at(x)
           : function == HC_GELU    ? gated(x, normal_at(x))
           : function == HC_SILU    ? gated(x, sigmoid_at(x))
                                    : gated(x, nearly_normal_at(x));
}

#endif
