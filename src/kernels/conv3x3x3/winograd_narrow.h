// Winograd's method for an input of very few features. Its rows are convolved along x directly, so
// they are transformed in full vectors. With so few products, transforming x too would not repay.
#ifndef HC_KERNELS_CONV3X3X3_WINOGRAD_NARROW_H
#define HC_KERNELS_CONV3X3X3_WINOGRAD_NARROW_H

#include "kernels/conv3x3x3/winograd_panel.h"

// The transformed inputs are [row][block][x][feature].
enum {
    NARROW_FEATURES = 4,
    NARROW_BLOCK = (LENGTH * NARROW_FEATURES + LANES - 1) / LANES * LANES,
    NARROW_ROW = HC_MOST_BLOCKS * NARROW_BLOCK + LANES,
};

// Lanes beyond the last pixel hold what follows in memory, and are never used.
static void transform_narrow(volume_block at, int index, hc_field input, int features, float *to) {
    float padded[BLOCK_ROWS][LENGTH * LANES];
    hc_field inputs = inputs_of(at, input, features);
    if (!is_whole(at))
        inputs = pad_inputs(at.size, inputs, features, features, features, padded);
    to += (int64_t)index * NARROW_BLOCK;
    for (int done = 0; done < LENGTH * features; done += LANES, inputs.origin += LANES)
        transform_across(inputs, NARROW_ROW, to + done);
}

// Pixels are the innermost loop, so that no product waits for the one before it.
KERNEL_INLINE void convolve_row(const float *input, const int features, const vec *weight,
                                float *to) {
    vec sum[HC_BLOCK_LENGTH];
    UNROLLED for (int f = 0; f < features; f++) {
        UNROLLED for (int tap = 0; tap < TAPS; tap++, weight++) {
            UNROLLED for (int x = 0; x < HC_BLOCK_LENGTH; x++) {
                vec value = vec_all(input[(x + tap) * features + f]);
                if (f == 0 && tap == 0)
                    sum[x] = value * *weight;
                else
                    sum[x] = vec_fma(value, *weight, sum[x]);
            }
        }
    }
    UNROLLED for (int x = 0; x < HC_BLOCK_LENGTH; x++, to += LANES) vec_store(to, sum[x]);
}

KERNEL_INLINE void convolve_rows(const panel_job *job, const int features) {
    for (int64_t row = 0; row < BLOCK_ROWS; row++) {
        vec weights[NARROW_FEATURES * TAPS];
        UNROLLED for (int64_t i = 0; i < (int64_t)features * TAPS; i++) {
            weights[i] = vec_load(job->weights + row * job->row_weights + i * LANES);
        }
        const float *input = job->inputs + row * NARROW_ROW;
        float *to = job->scratch + row * ROW_PRODUCTS;
        fetch_next_blocks(job, row, 0, HC_MOST_BLOCKS);
        for (int left = job->blocks; left > 0;
             left--, input += NARROW_BLOCK, to += BLOCK_PRODUCTS) {
            convolve_row(input, features, weights, to);
        }
    }
}

static __attribute__((noinline)) void multiply_narrow(const panel_job *job) {
    if (job->features == 1)
        convolve_rows(job, 1);
    else if (job->features == 2)
        convolve_rows(job, 2);
    else if (job->features == 3)
        convolve_rows(job, 3);
    else
        convolve_rows(job, NARROW_FEATURES);
}

#endif
