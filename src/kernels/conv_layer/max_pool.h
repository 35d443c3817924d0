// Max-pooling that keeps the argmax, and its adjoint.
#ifndef HC_KERNELS_CONV_LAYER_MAX_POOL_H
#define HC_KERNELS_CONV_LAYER_MAX_POOL_H

#include "kernels/simd/vector.h"

// The place in the pooling window travels as a float, so that one comparison selects both.
KERNEL_INLINE void take_larger(vec value, int place, vec *top, vec *top_place) {
    *top_place = vec_select_below(*top, value, vec_all((float)place), *top_place);
    // A smaller value is added as 0 * value, which keeps a NaN from being hidden.
    *top = vec_select_below(*top, value, value, vec_fma(vec_all(0), value, *top));
}

// Lists where each place lies in its window, and returns their number.
static int list_places(hc_point pool, hc_field field, int64_t stride_x, int64_t *offsets) {
    int count = 0;
    for (int z = 0; z < pool.z; z++)
        for (int y = 0; y < pool.y; y++)
            for (int x = 0; x < pool.x; x++)
                offsets[count++] = z * field.stride_z + y * field.stride_y + x * stride_x;
    return count;
}

static void max_pool(const hc_pooled_row *row, float scale, bool overwrites) {
    int64_t offsets[HC_MOST_POOL_PLACES], features = row->features;
    int places = list_places(row->pool, row->windows, features, offsets);
    for (int64_t x = 0; x < row->pixels; x++) {
        const float *window = row->windows.origin + x * row->pool.x * features;
        float *pooled = row->pooled + x * features;
        int64_t first_byte = x * hc_argmax_floats(row->features) * (int64_t)sizeof(float);
        FOR_EACH_VECTOR(features, {
            vec top = vec_load(window + at), top_place = vec_all(0);
            for (int place = 1; place < places; place++)
                take_larger(vec_load(window + offsets[place] + at), place, &top, &top_place);
            vec before = overwrites ? vec_all(0) : vec_load_some(pooled + at, lanes);
            vec_store_some(pooled + at, vec_fma(vec_all(scale), top, before), lanes);
            if (row->argmax)
                vec_store_bytes(row->argmax + first_byte + at, top_place, lanes);
        });
    }
}

static void unpool(const hc_pooled_row *row) {
    int64_t offsets[HC_MOST_POOL_PLACES], features = row->features;
    int places = list_places(row->pool, row->windows, features, offsets);
    for (int64_t x = 0; x < row->pixels; x++) {
        float *window = row->windows.origin + x * row->pool.x * features;
        const float *pooled = row->pooled + x * features;
        const uint8_t *argmax =
            row->argmax + x * hc_argmax_floats(row->features) * (int64_t)sizeof(float);
        FOR_EACH_VECTOR(features, {
            vec_words value, places_of_maxima = vec_load_bytes(argmax + at);
            memcpy(&value, pooled + at, sizeof value);
            for (int place = 0; place < places; place++) {
                vec_words kept = value & (places_of_maxima == place);
                vec_store_some(window + offsets[place] + at, vec_load((float *)&kept), lanes);
            }
        });
    }
}

#endif
