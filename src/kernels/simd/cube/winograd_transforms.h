// The transforms of Winograd's F(4,3), which gives 4 outputs of a 3-tap filter from 6 products.
// Each works in place on one line of a SIDE x SIDE square.
//
// The polynomials are evaluated at 0, +-5/8, +-3/2 and infinity. That is several times more
// accurate than the textbook's 0, +-1 and +-2, and the powers of both points are exact in a float.
#ifndef HC_KERNELS_SIMD_CUBE_WINOGRAD_TRANSFORMS_H
#define HC_KERNELS_SIMD_CUBE_WINOGRAD_TRANSFORMS_H

#include "kernels/simd/cube/brick.h"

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

KERNEL_INLINE void evaluate_taps(const vec *taps, float point, float other, vec *v, int64_t step) {
    vec scale = vec_all(1 / (2 * point * point * (point * point - other * other)));
    vec even = plus(taps[0], point * point, taps[2]);
    v[0] = scale * plus(even, point, taps[1]);
    v[step] = scale * plus(even, -point, taps[1]);
}

KERNEL_INLINE void transform_weight_line(vec *v, const int64_t step) {
    const vec taps[TAPS] = {v[0], v[step], v[2 * step]};
    v[0] = vec_all(1 / (NEAR * NEAR * FAR * FAR)) * taps[0];
    evaluate_taps(taps, NEAR, FAR, v + step, step);
    evaluate_taps(taps, FAR, NEAR, v + 3 * step, step);
    v[5 * step] = taps[2];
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
