// Where Winograd's method keeps the transformed inputs and their products.
#ifndef HC_KERNELS_SIMD_CUBE_WINOGRAD_SCRATCH_H
#define HC_KERNELS_SIMD_CUBE_WINOGRAD_SCRATCH_H

#include "kernels/simd/cube/winograd_weights.h"

// Scratch holds the products as [point][brick][pixel][output feature], and then for each run of
// input features, a vector's worth or all there are, the transformed rows in the same order. The
// odd vectors keep the points of one pixel out of each other's cache sets.
enum {
    OUTPUT_ROWS = HC_BRICK_SIDE * HC_BRICK_SIDE,
    ROW_INPUTS = LENGTH * LANES,
    POINT_INPUTS = HC_MOST_BRICKS * ROW_INPUTS + LANES,
    RUN_INPUTS = BRICK_ROWS * POINT_INPUTS,
    ROW_PRODUCTS = HC_BRICK_LENGTH * WINOGRAD_PANEL,
    POINT_OUTPUTS = HC_MOST_BRICKS * ROW_PRODUCTS + LANES,
    ALL_PRODUCTS = BRICK_ROWS * POINT_OUTPUTS,
    // Last come the weights of one run, if they are transformed as they are needed.
    POINT_WEIGHTS = (LANES * TAPS * PANEL_VECTORS + 1) * LANES,
    RUN_WEIGHTS = BRICK_ROWS * POINT_WEIGHTS,
};

static int64_t winograd_scratch(const hc_geometry *window) {
    return ALL_PRODUCTS + (int64_t)hc_ceil_div(window->post_features, LANES) * RUN_INPUTS +
           RUN_WEIGHTS;
}

#endif
