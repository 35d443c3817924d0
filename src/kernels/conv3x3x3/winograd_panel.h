// What the two variants of Winograd's method share: the scratch, and the work of one panel.
#ifndef HC_KERNELS_CONV3X3X3_WINOGRAD_PANEL_H
#define HC_KERNELS_CONV3X3X3_WINOGRAD_PANEL_H

#include "kernels/conv3x3x3/winograd_weights.h"

enum {
    // First come the products, as [row][block][x][output feature]. The odd vectors keep the rows of
    // one pixel out of each other's cache sets.
    BLOCK_PRODUCTS = HC_BLOCK_LENGTH * LANES,
    ROW_PRODUCTS = HC_MOST_BLOCKS * BLOCK_PRODUCTS + LANES,
    ALL_PRODUCTS = BLOCK_ROWS * ROW_PRODUCTS,
    // Then the weights of one run of input features, if they are transformed as they are needed,
    // and the sums of the runs before it. Last are the transformed inputs.
    ROW_WEIGHTS = (LANES * TAPS + 1) * LANES,
    SUMS_START = ALL_PRODUCTS + BLOCK_ROWS * ROW_WEIGHTS,
    INPUTS_START = SUMS_START + ALL_PRODUCTS / HC_BLOCK_SIDE * SIDE,
};

// The products of one panel with some input features.
typedef struct {
    int features, blocks;
    const float *inputs, *weights;
    int64_t row_inputs, row_weights;
    float *scratch;
    bool begins, ends; // the features include the first, and the last
    // The inputs of the blocks that are likely to come next. Their rows are too many streams for
    // the hardware to foresee, so a part of each is fetched beside the products of its row.
    hc_field next[HC_MOST_BLOCKS];
    int64_t next_first, next_end; // this panel's part of each row, in floats
} panel_job;

KERNEL_INLINE void fetch_next_blocks(const panel_job *job, int64_t row, int first,
                                     const int count) {
    int64_t start = row / SIDE * job->next->stride_z + row % SIDE * job->next->stride_y;
    for (int64_t at = start + job->next_first; at < start + job->next_end; at += LINE_FLOATS) {
        UNROLLED for (int b = 0; b < count; b++) {
            __builtin_prefetch(job->next[first + b].origin + at, 0, 2);
        }
    }
}

// Transforms a vector of each of a block's rows along z and y.
static __attribute__((noinline)) void transform_across(hc_field from, int64_t row_stride,
                                                       float *to) {
    vec v[BLOCK_ROWS];
    UNROLLED for (int64_t z = 0; z < SIDE; z++, from.origin += from.stride_z) {
        const float *row = from.origin;
        UNROLLED for (int y = 0; y < SIDE; y++, row += from.stride_y) {
            KEEP_IN_REGISTER(row);
            v[z * SIDE + y] = vec_load(row);
        }
        transform_input_line(v + z * SIDE, 1);
    }
    UNROLLED for (int y = 0; y < SIDE; y++, to += row_stride) {
        transform_input_line(v + y, SIDE);
        float *row = to;
        UNROLLED for (int64_t z = 0; z < SIDE; z++, row += SIDE * row_stride) {
            KEEP_IN_REGISTER(row);
            vec_store(row, v[z * SIDE + y]);
        }
    }
}

// Copies the first `lanes` features of an incomplete block's inputs, into zeros that have `step`
// floats for each pixel. Returns the copy.
static hc_field pad_inputs(hc_point size, hc_field inputs, int64_t features, int lanes,
                           int64_t step, float rows[BLOCK_ROWS][LENGTH * LANES]) {
    memset(rows, 0, BLOCK_ROWS * sizeof *rows);
    for (int z = 0; z < size.z + TAPS - 1; z++)
        for (int y = 0; y < size.y + TAPS - 1; y++)
            for (int64_t x = 0; x < size.x + TAPS - 1; x++)
                memcpy(&rows[z * SIDE + y][x * step],
                       inputs.origin + z * inputs.stride_z + y * inputs.stride_y + x * features,
                       (size_t)lanes * sizeof(float));
    return (hc_field){rows[0], (int64_t)SIDE * LENGTH * LANES, (int64_t)LENGTH * LANES};
}

#endif
