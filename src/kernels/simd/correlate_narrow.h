// The weights' gradient of a 3 x 3 x 3 kernel behind a pool of 2, where a row of the kernel fits in
// one vector, as in a network's first layer. Read in place, most such rows would straddle two cache
// lines, once for each output feature; so each pixel's rows are first copied to aligned vectors.
#ifndef HC_KERNELS_SIMD_CORRELATE_NARROW_H
#define HC_KERNELS_SIMD_CORRELATE_NARROW_H

#include "kernels/simd/pooled_gradient.h"

enum { NARROW_PIXELS = 8, NARROW_FEATURES = 32, KERNEL_ROWS = 9 };

// The rows that the windows of one pooling block cover: for 2 places along x, 4 slices of 4.
typedef struct {
    vec rows[2 * 4 * 4];
} staged_block;

static bool is_narrow(const backward_plan *plan) {
    return hc_is_cube_of_three(plan->gradient->window) && plan->gradient->pool == 2 &&
           plan->run <= LANES;
}

KERNEL_INLINE void stage_block(const backward_plan *plan, const float *corner,
                               staged_block *block) {
    UNROLLED for (int row = 0; row < 16; row++) {
        const float *from = corner + row / 4 * plan->stride_z + row % 4 * plan->stride_y;
        block->rows[row] = vec_load(from);
        block->rows[16 + row] = vec_load(from + plan->input_features);
    }
}

KERNEL_INLINE void add_staged(const staged_block *blocks, const pooled_pixel *pixels, int count,
                              int feature, vec *sums) {
    static const uint8_t first_row[] = {0, 16, 1, 17, 4, 20, 5, 21}; // for each place
    vec sum[KERNEL_ROWS];
    UNROLLED for (int row = 0; row < KERNEL_ROWS; row++) sum[row] = sums[row];
    for (int i = 0; i < count; i++) {
        const vec *rows = blocks[i].rows + first_row[pixels[i].winners[feature]];
        vec value = vec_all(pixels[i].values[feature]);
        UNROLLED for (int row = 0; row < KERNEL_ROWS; row++) sum[row] =
            vec_fma(value, rows[row / 3 * 4 + row % 3], sum[row]);
    }
    UNROLLED for (int row = 0; row < KERNEL_ROWS; row++) sums[row] = sum[row];
}

static void correlate_narrow_slice(const backward_plan *plan, const float *input, int z,
                                   hc_span features, float *out) {
    hc_point size = plan->gradient->size;
    vec sums[NARROW_FEATURES][KERNEL_ROWS] = {{{0}}};
    staged_block blocks[NARROW_PIXELS];
    pooled_pixel pixels[NARROW_PIXELS];
    for (hc_point at = {.z = z}; at.y < size.y; at.y++) {
        for (at.x = 0; at.x < size.x;) {
            int count = hc_min(NARROW_PIXELS, size.x - at.x);
            for (int i = 0; i < count; i++, at.x++) {
                pixels[i] = pooled_pixel_at(plan, at);
                // A thread reads only its own features, a pattern that the hardware does not
                // foresee.
                int64_t ahead = 2 * NARROW_PIXELS * plan->features + features.first;
                __builtin_prefetch(pixels[i].values + ahead);
                __builtin_prefetch(pixels[i].winners + ahead);
                stage_block(plan, input + pixels[i].corner, &blocks[i]);
            }
            for (int f = features.first; f < features.end; f++)
                add_staged(blocks, pixels, count, f, sums[f - features.first]);
        }
    }
    for (int f = features.first; f < features.end; f++)
        for (int row = 0; row < KERNEL_ROWS; row++)
            vec_add_scaled(vec_all(plan->gradient->scale), sums[f - features.first][row],
                           out + f * plan->patch_size + row * plan->run, (int)plan->run);
}

static void correlate_narrow(const backward_plan *plan, const float *input, hc_span features,
                             float *sums) {
    for (int z = 0; z < plan->gradient->size.z; z++)
        for (int first = features.first; first < features.end; first += NARROW_FEATURES)
            correlate_narrow_slice(plan, input, z,
                                   (hc_span){first, hc_min(features.end, first + NARROW_FEATURES)},
                                   sums);
}

#endif
