// Max-pooling that keeps the argmax.
#ifndef HC_KERNELS_CONVOLUTION_MAX_POOL_H
#define HC_KERNELS_CONVOLUTION_MAX_POOL_H

#include "kernels/simd/vector.h"

// The place in the pooling window travels as a float, so that one comparison selects both.
KERNEL_INLINE void take_larger(vec value, int place, vec *top, vec *top_place) {
    *top_place = vec_select_below(*top, value, vec_all((float)place), *top_place);
    // A smaller value is added as 0 * value, which keeps a NaN from being hidden.
    *top = vec_select_below(*top, value, value, vec_fma(vec_all(0), value, *top));
}

KERNEL_INLINE void pool_vector(const float *window, int side, int64_t stride_y, int features,
                               int first_place, float *maxima, float *places, int lanes) {
    vec top = first_place == 0 ? vec_load_some(window, lanes) : vec_load_some(maxima, lanes);
    vec top_place = first_place == 0 ? vec_all(0) : vec_load_some(places, lanes);
    for (int y = 0, place = first_place; y < side; y++) {
        for (int x = 0; x < side; x++, place++) {
            vec value = vec_load_some(window + y * stride_y + (int64_t)x * features, lanes);
            take_larger(value, place, &top, &top_place);
        }
    }
    vec_store_some(maxima, top, lanes);
    vec_store_some(places, top_place, lanes);
}

static void max_pool(hc_slice_box slice, int features, int side, int depth, float *maxima,
                     float *places) {
    for (int y = 0; y < slice.ny; y += side) {
        for (int x = 0; x < slice.nx; x += side, maxima += features, places += features) {
            const float *window = slice.values + y * slice.stride_y + (int64_t)x * features;
            FOR_EACH_VECTOR(features,
                            pool_vector(window + at, side, slice.stride_y, features,
                                        depth * side * side, maxima + at, places + at, lanes));
        }
    }
}

#endif
