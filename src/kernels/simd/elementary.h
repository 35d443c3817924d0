// Exponentials and logarithms of vectors, good to a few units in the last place. They fuse no
// operations, so every instruction set gives the same bits.
#ifndef HC_KERNELS_SIMD_ELEMENTARY_H
#define HC_KERNELS_SIMD_ELEMENTARY_H

#include "kernels/simd/vector.h"

#include <math.h>

typedef int32_t vec_int __attribute__((vector_size(sizeof(vec))));
typedef uint32_t vec_bits __attribute__((vector_size(sizeof(vec))));

enum { MANTISSA_BITS = 23, EXPONENT_BIAS = 127 };

// `mask` is the result of a comparison.
KERNEL_INLINE vec_bits bits_where(vec_int mask, vec_bits chosen, vec_bits otherwise) {
    return ((vec_bits)mask & chosen) | (~(vec_bits)mask & otherwise);
}

KERNEL_INLINE vec vec_where(vec_int mask, vec chosen, vec otherwise) {
    return (vec)bits_where(mask, (vec_bits)chosen, (vec_bits)otherwise);
}

// exp(x) is *power times 1 more than the result. x is held between -87 and 88.
KERNEL_INLINE vec split_exponential(vec x, vec *power) {
    // Adding this rounds to a whole number, which then stands in the lowest bits.
    const float rounder = 0x1.8p23F, ln2_high = 0.693359375F, ln2_low = -2.12194440e-4F;
    x = vec_where(x < -87, vec_all(-87), vec_where(x > 88, vec_all(88), x));
    vec shifted = x * (float)M_LOG2E + rounder, whole = shifted - rounder;
    vec r = x - whole * ln2_high - whole * ln2_low;
    vec series = 1 / 120.F + r * (1 / 720.F + r * (1 / 5040.F));
    series = r + r * r * (1 / 2.F + r * (1 / 6.F + r * (1 / 24.F + r * series)));
    *power = (vec)(((vec_bits)shifted + EXPONENT_BIAS) << MANTISSA_BITS);
    return series;
}

// exp(x) - 1, for x up to 88.
KERNEL_INLINE vec vec_expm1(vec x) {
    vec power, series = split_exponential(x, &power);
    return power * series + (power - 1);
}

// For x up to 88. It is 0 below -87.
KERNEL_INLINE vec vec_exp(vec x) {
    vec power, series = split_exponential(x, &power);
    return vec_where(x < -87, vec_all(0), power * (series + 1));
}

// Not a number unless x is positive.
KERNEL_INLINE vec vec_log(vec x) {
    // x = 2^exponent m, with m within a factor of sqrt(2) of 1.
    vec_bits lowest = (vec_bits)vec_all((float)M_SQRT1_2);
    vec_int exponent = (vec_int)((vec_bits)x - lowest) >> MANTISSA_BITS;
    vec m = (vec)((vec_bits)x - ((vec_bits)exponent << MANTISSA_BITS));
    vec s = (m - 1) / (m + 1), t = s * s;
    vec series = s * (2 + t * (2 / 3.F + t * (2 / 5.F + t * (2 / 7.F + t * (2 / 9.F)))));
    return vec_where(x > 0, __builtin_convertvector(exponent, vec) * (float)M_LN2 + series,
                     vec_all(NAN));
}

#endif
