// Transforms a block's products back along y and z, which gives the outputs, and pools them.
// Along x they are outputs already.
#ifndef HC_KERNELS_CONV3X3X3_WINOGRAD_OUTPUT_H
#define HC_KERNELS_CONV3X3X3_WINOGRAD_OUTPUT_H

#include "kernels/conv3x3x3/winograd_panel.h"

// One vector of features at one x of a block, as [z][y].
KERNEL_INLINE void transform_output(const float *products, vec *out) {
    vec v[BLOCK_ROWS];
    UNROLLED for (int64_t z = 0; z < SIDE; z++) {
        UNROLLED for (int y = 0; y < SIDE; y++, products += ROW_PRODUCTS) {
            v[z * SIDE + y] = vec_load(products);
        }
        transform_output_line(v + z * SIDE, 1);
    }
    UNROLLED for (int y = 0; y < HC_BLOCK_SIDE; y++) {
        transform_output_line(v + y, SIDE);
        UNROLLED for (int z = 0; z < HC_BLOCK_SIDE; z++) {
            out[z * HC_BLOCK_SIDE + y] = v[z * SIDE + y];
        }
    }
}

#define PIXEL_OF(field, z, y, column)                                                              \
    ((field).origin + (z) * (field).stride_z + (y) * (field).stride_y + (column))

// One vector of features of a block's outputs, and where they go.
typedef struct {
    vec values[HC_BLOCK_LENGTH][HC_BLOCK_SIDE * HC_BLOCK_SIDE];
    vec bias;
    hc_field to;
    hc_argmax argmax;
    int64_t features;
    int lanes;
} block_output;

static void store_outputs(volume_block at, const block_output *out) {
    for (int z = 0; z < at.size.z; z++)
        for (int y = 0; y < at.size.y; y++)
            for (int x = 0; x < at.size.x; x++)
                vec_store_some(PIXEL_OF(out->to, z, y, x * out->features),
                               out->values[x][z * HC_BLOCK_SIDE + y] + out->bias, out->lanes);
}

// A NaN among the inputs spreads to the first place of some pooling window, so none is hidden.
KERNEL_INLINE void store_maximum(const block_output *out, hc_point pooled, int lanes) {
    vec top = vec_all(0), top_place = vec_all(0);
    UNROLLED for (int place = 0; place < 8; place++) {
        vec value =
            out->values[2 * pooled.x + place % 2]
                       [(2 * pooled.z + place / 4) * HC_BLOCK_SIDE + 2 * pooled.y + place / 2 % 2];
        top = place == 0 ? value : top;
        top_place = vec_select_below(top, value, vec_all((float)place), top_place);
        top = vec_select_below(top, value, value, top);
    }
    int64_t column = pooled.x * out->features;
    vec_store_some(PIXEL_OF(out->to, pooled.z, pooled.y, column), top + out->bias, lanes);
    vec_store_bytes(PIXEL_OF(out->argmax, pooled.z, pooled.y, column), top_place, lanes);
}

KERNEL_INLINE void store_maxima(volume_block at, const block_output *out, int lanes) {
    for (hc_point pooled = {.x = 0}; pooled.x < at.size.x / 2; pooled.x++) {
        UNROLLED for (int i = 0; i < 4; i++) {
            pooled.z = i / 2, pooled.y = i % 2;
            if (2 * pooled.z < at.size.z && 2 * pooled.y < at.size.y)
                store_maximum(out, pooled, lanes);
        }
    }
}

static __attribute__((noinline)) void finish_block(const hc_winograd_3d_job *job, volume_block at,
                                                   int feature, const float *products) {
    block_output out;
    for (int64_t x = 0; x < at.size.x; x++)
        transform_output(products + x * LANES, out.values[x]);
    out.lanes = hc_min(LANES, job->geometry->filters - feature);
    out.bias = vec_load_some(job->bias + feature, out.lanes);
    out.features = job->geometry->filters;
    int shift = job->pool - 1, z = at.corner.z >> shift, y = at.corner.y >> shift;
    int64_t column = (at.corner.x >> shift) * out.features + feature;
    out.to = job->output;
    out.to.origin = PIXEL_OF(out.to, z, y, column);
    out.argmax = job->argmax;
    out.argmax.origin = PIXEL_OF(out.argmax, z, y, column);
    if (job->pool == 1)
        store_outputs(at, &out);
    else if (out.lanes == LANES)
        store_maxima(at, &out, LANES);
    else
        store_maxima(at, &out, out.lanes);
}

#endif
