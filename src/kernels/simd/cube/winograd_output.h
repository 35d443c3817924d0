// Transforms a brick's products back along y and z, which gives the outputs, and pools them.
// Along x they are outputs already.
#ifndef HC_KERNELS_SIMD_CUBE_WINOGRAD_OUTPUT_H
#define HC_KERNELS_SIMD_CUBE_WINOGRAD_OUTPUT_H

#include "kernels/simd/cube/winograd_panel.h"

// One vector of features at one x of a brick, as [z][y].
KERNEL_INLINE void transform_output(const float *products, vec *out) {
    vec v[BRICK_ROWS];
    UNROLLED for (int64_t z = 0; z < SIDE; z++) {
        UNROLLED for (int y = 0; y < SIDE; y++, products += ROW_PRODUCTS) {
            v[z * SIDE + y] = vec_load(products);
        }
        transform_output_line(v + z * SIDE, 1);
    }
    UNROLLED for (int y = 0; y < HC_BRICK_SIDE; y++) {
        transform_output_line(v + y, SIDE);
        UNROLLED for (int z = 0; z < HC_BRICK_SIDE; z++) {
            out[z * HC_BRICK_SIDE + y] = v[z * SIDE + y];
        }
    }
}

// One vector of features of a brick's outputs, and where they go.
typedef struct {
    vec values[HC_BRICK_LENGTH][HC_BRICK_SIDE * HC_BRICK_SIDE];
    vec bias;
    int64_t first, stride[HC_AXES];
    int lanes;
} brick_output;

static void store_outputs(const hc_cube_convolution *job, brick at, const brick_output *out) {
    for (int z = 0; z < at.size.z; z++)
        for (int y = 0; y < at.size.y; y++)
            for (int x = 0; x < at.size.x; x++)
                vec_store_some(job->values + out->first + z * out->stride[HC_Z] +
                                   y * out->stride[HC_Y] + x * out->stride[HC_X],
                               out->values[x][z * HC_BRICK_SIDE + y] + out->bias, out->lanes);
}

// A NaN among the inputs spreads to the first place of some block, so none is hidden.
KERNEL_INLINE void store_maximum(const hc_cube_convolution *job, const brick_output *out,
                                 hc_point block, int lanes) {
    vec top = vec_all(0), top_place = vec_all(0);
    UNROLLED for (int place = 0; place < 8; place++) {
        vec value = out->values[2 * block.x + place % 2][(2 * block.z + place / 4) * HC_BRICK_SIDE +
                                                         2 * block.y + place / 2 % 2];
        top = place == 0 ? value : top;
        top_place = vec_select_below(top, value, vec_all((float)place), top_place);
        top = vec_select_below(top, value, value, top);
    }
    int64_t offset = out->first + block.z * out->stride[HC_Z] + block.y * out->stride[HC_Y] +
                     block.x * out->stride[HC_X];
    vec_store_some(job->values + offset, top + out->bias, lanes);
    vec_store_bytes(job->winners + offset, top_place, lanes);
}

KERNEL_INLINE void store_maxima(const hc_cube_convolution *job, brick at, const brick_output *out,
                                int lanes) {
    for (hc_point block = {.x = 0}; block.x < at.size.x / 2; block.x++) {
        UNROLLED for (int i = 0; i < 4; i++) {
            block.z = i / 2, block.y = i % 2;
            if (2 * block.z < at.size.z && 2 * block.y < at.size.y)
                store_maximum(job, out, block, lanes);
        }
    }
}

static __attribute__((noinline)) void finish_brick(const hc_cube_convolution *job, brick at,
                                                   int feature, const float *products) {
    brick_output out;
    for (int64_t x = 0; x < at.size.x; x++)
        transform_output(products + x * LANES, out.values[x]);
    out.lanes = hc_min(LANES, job->window->pre_features - feature);
    out.bias = vec_load_some(job->bias + feature, out.lanes);
    out.first = feature;
    int64_t stride = job->window->pre_features;
    for (int a = HC_X; a >= HC_Z; a--) {
        out.stride[a] = stride;
        out.first += (at.corner.at[a] >> (job->pool - 1)) * stride;
        stride *= job->size.at[a] >> (job->pool - 1);
    }
    if (job->pool == 1)
        store_outputs(job, at, &out);
    else if (out.lanes == LANES)
        store_maxima(job, at, &out, LANES);
    else
        store_maxima(job, at, &out, out.lanes);
}

#endif
