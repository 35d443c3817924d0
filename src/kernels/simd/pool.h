// Max-pooling that remembers which input won.
#ifndef HC_KERNELS_SIMD_POOL_H
#define HC_KERNELS_SIMD_POOL_H

#include "kernels/simd/vector.h"

// The winner's place in its block travels as a float, so that one comparison selects both.
KERNEL_INLINE void take_larger(vec value, int place, vec *top, vec *top_place) {
    *top_place = vec_select_below(*top, value, vec_all((float)place), *top_place);
    // A loser is added as 0 * value, which keeps a NaN from being hidden.
    *top = vec_select_below(*top, value, value, vec_fma(vec_all(0), value, *top));
}

KERNEL_INLINE void pool_vector(const float *block, int side, int64_t stride_y, int features,
                               int first_place, float *best, float *places, int lanes) {
    vec top = first_place == 0 ? vec_load_some(block, lanes) : vec_load_some(best, lanes);
    vec top_place = first_place == 0 ? vec_all(0) : vec_load_some(places, lanes);
    for (int y = 0, place = first_place; y < side; y++) {
        for (int x = 0; x < side; x++, place++) {
            vec value = vec_load_some(block + y * stride_y + (int64_t)x * features, lanes);
            take_larger(value, place, &top, &top_place);
        }
    }
    vec_store_some(best, top, lanes);
    vec_store_some(places, top_place, lanes);
}

static void pool_slice(hc_rows slice, int features, int side, int depth, float *best,
                       float *places) {
    int64_t stride_y = (int64_t)slice.nx * features;
    for (int y = 0; y < slice.count; y += side) {
        for (int x = 0; x < slice.nx; x += side, best += features, places += features) {
            const float *block = slice.values + y * stride_y + (int64_t)x * features;
            FOR_EACH_VECTOR(features,
                            pool_vector(block + at, side, stride_y, features, depth * side * side,
                                        best + at, places + at, lanes));
        }
    }
}

#endif
