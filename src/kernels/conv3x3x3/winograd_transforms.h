// The transforms of Winograd's F(4,3), which gives 4 outputs of a 3-tap filter from 6 products.
// Each works in place on a line of SIDE vectors, which lie `step` apart.
//
// The polynomials are evaluated at 0, +-5/8, +-3/2 and infinity. That is several times more
// accurate than the textbook's 0, +-1 and +-2, and the powers of both points are exact in a float.
#ifndef HC_KERNELS_CONV3X3X3_WINOGRAD_TRANSFORMS_H
#define HC_KERNELS_CONV3X3X3_WINOGRAD_TRANSFORMS_H

#include "kernels/conv3x3x3/block.h"

#define NEAR 0.625F
#define FAR 1.5F

KERNEL_INLINE vec plus(vec sum, float factor, vec v) {
    return vec_fma(vec_all(factor), v, sum);
}

KERNEL_INLINE void transform_input_line(vec *v, const int64_t step) {
    const float near2 = NEAR * NEAR, far2 = FAR * FAR;
    vec d1 = v[step], d2 = v[2 * step], d3 = v[3 * step], d4 = v[4 * step];
    v[0] = plus(plus(d4, -(near2 + far2), d2), near2 * far2, v[0]);
    v[5 * step] = plus(plus(v[5 * step], -(near2 + far2), d3), near2 * far2, d1);
    vec even = plus(d4, -far2, d2), odd = plus(d3, -far2, d1);
    v[step] = plus(even, NEAR, odd);
    v[2 * step] = plus(even, -NEAR, odd);
    even = plus(d4, -near2, d2), odd = plus(d3, -near2, d1);
    v[3 * step] = plus(even, FAR, odd);
    v[4 * step] = plus(even, -FAR, odd);
}

// Turns three taps into the values of their polynomial.
KERNEL_INLINE void evaluate_taps(vec *v, const int64_t step) {
    const vec first = v[0], middle = v[step], last = v[2 * step];
    vec even = plus(first, NEAR * NEAR, last);
    v[step] = plus(even, NEAR, middle);
    v[2 * step] = plus(even, -NEAR, middle);
    even = plus(first, FAR * FAR, last);
    v[3 * step] = plus(even, FAR, middle);
    v[4 * step] = plus(even, -FAR, middle);
    v[5 * step] = last;
}

// The divisors of the interpolation. Either factor of the products may bear them.
KERNEL_INLINE void scale_points(vec *v, const int64_t step) {
    const float near2 = NEAR * NEAR, far2 = FAR * FAR;
    v[0] *= vec_all(1 / (near2 * far2));
    UNROLLED for (int i = 1; i <= 2; i++) {
        v[i * step] *= vec_all(1 / (2 * near2 * (near2 - far2)));
        v[(i + 2) * step] *= vec_all(1 / (2 * far2 * (far2 - near2)));
    }
}

KERNEL_INLINE void transform_weight_line(vec *v, const int64_t step) {
    evaluate_taps(v, step);
    scale_points(v, step);
}

KERNEL_INLINE void transform_output_line(vec *v, const int64_t step) {
    vec near_sum = v[step] + v[2 * step], near_difference = v[step] - v[2 * step];
    vec far_sum = v[3 * step] + v[4 * step], far_difference = v[3 * step] - v[4 * step];
    v[0] = v[0] + near_sum + far_sum;
    v[step] = plus(vec_all(NEAR) * near_difference, FAR, far_difference);
    v[2 * step] = plus(vec_all(NEAR * NEAR) * near_sum, FAR * FAR, far_sum);
    v[3 * step] = plus(plus(v[5 * step], NEAR * NEAR * NEAR, near_difference), FAR * FAR * FAR,
                       far_difference);
}

#endif
