// Sums, dot products and norms of whole arrays.
#ifndef HC_KERNELS_ARRAYS_ARRAYS_H
#define HC_KERNELS_ARRAYS_ARRAYS_H

#include "kernels/simd/vector.h"

#include <math.h>

static void add_scaled(int64_t count, float scale, const float *from, float *to) {
    array_add_scaled(count, vec_all(scale), from, to);
}

KERNEL_INLINE float fold_lanes(vec sums) {
    UNROLLED for (int half = LANES / 2; half >= 1; half /= 2) {
        UNROLLED for (int lane = 0; lane < half; lane++) sums[lane] += sums[lane + half];
    }
    return sums[0];
}

static float dot(int64_t count, const float *a, const float *b) {
    vec sums = vec_all(0);
    FOR_EACH_VECTOR(
        count, sums = vec_fma(vec_load_some(a + at, lanes), vec_load_some(b + at, lanes), sums));
    return fold_lanes(sums);
}

static void sum_magnitudes(int pixels, int features, const float *values, float *sums) {
    typedef int32_t bits __attribute__((vector_size(sizeof(vec))));
    for (int pixel = 0; pixel < pixels; pixel++, values += features) {
        vec sum = vec_all(0);
        FOR_EACH_VECTOR(features,
                        sum += (vec)((bits)vec_load_some(values + at, lanes) & INT32_MAX));
        sums[pixel] = fold_lanes(sum);
    }
}

// Independent sums hide the latency of the addition.
enum { WIDE_LANES = LANES / 2, NORM_SUMS = 4, NORM_STEP = NORM_SUMS * WIDE_LANES };

typedef int64_t wide_bits __attribute__((vector_size(sizeof(wide))));

KERNEL_INLINE wide norm_terms(wide values, const hc_norm kind, double floor) {
    if (kind == HC_SUM_OF_SQUARES)
        return values * values;
    wide magnitudes = (wide)((wide_bits)values & INT64_MAX);
    if (kind == HC_SUM_OF_MAGNITUDES)
        return magnitudes;
    return (wide)((magnitudes > floor) & (wide_bits)((wide){0} + 1.0));
}

KERNEL_INLINE double sum_terms(int64_t count, const float *values, const hc_norm kind,
                               float floor) {
    wide sums[NORM_SUMS] = {{0}};
    const float *end = values + count;
    while (end - values >= NORM_STEP) {
        UNROLLED for (int i = 0; i < NORM_SUMS; i++, values += WIDE_LANES) {
            sums[i] += norm_terms(wide_load(values), kind, floor);
        }
    }
    wide all = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    double total = 0;
    for (int lane = 0; lane < WIDE_LANES; lane++)
        total += all[lane];
    for (; values < end; values++)
        total += norm_terms((wide){*values}, kind, floor)[0];
    return total;
}

static double norm(int64_t count, const float *values, hc_norm kind, float floor) {
    if (kind == HC_SUM_OF_MAGNITUDES)
        return sum_terms(count, values, HC_SUM_OF_MAGNITUDES, floor);
    if (kind == HC_SUM_OF_SQUARES)
        return sum_terms(count, values, HC_SUM_OF_SQUARES, floor);
    return sum_terms(count, values, HC_COUNT_ABOVE, floor);
}

#endif
