// Transforms a brick's inputs for winograd.h.
#ifndef HC_KERNELS_SIMD_CUBE_WINOGRAD_INPUT_H
#define HC_KERNELS_SIMD_CUBE_WINOGRAD_INPUT_H

#include "kernels/simd/cube/winograd_scratch.h"

KERNEL_INLINE void transform_input(hc_field from, float *to) {
    vec v[BRICK_ROWS];
    UNROLLED for (int64_t z = 0; z < SIDE; z++, from.origin += from.stride_z) {
        const float *row = from.origin;
        UNROLLED for (int y = 0; y < SIDE; y++, row += from.stride_y) {
            KEEP_IN_REGISTER(row);
            v[z * SIDE + y] = vec_load(row);
        }
        transform_input_line(v + z * SIDE, 1);
    }
    UNROLLED for (int y = 0; y < SIDE; y++) {
        transform_input_line(v + y, SIDE);
        UNROLLED for (int64_t z = 0; z < SIDE; z++) {
            vec_store(to + (z * SIDE + y) * POINT_INPUTS, v[z * SIDE + y]);
        }
    }
}

// Takes `count` vectors from each row, `step` floats apart.
static __attribute__((noinline)) void transform_rows(hc_field from, int64_t step, int count,
                                                     float *to) {
    for (int i = 0; i < count; i++, from.origin += step, to += LANES)
        transform_input(from, to);
}

// An incomplete brick is first copied beside zeros.
static void transform_padded(brick at, hc_field inputs, int64_t features, int lanes, float *to) {
    float rows[BRICK_ROWS][ROW_INPUTS] = {{0}};
    int run = (int)hc_min64(LANES, features);
    for (int z = 0; z < at.size.z + TAPS - 1; z++)
        for (int y = 0; y < at.size.y + TAPS - 1; y++)
            for (int64_t x = 0; x < at.size.x + TAPS - 1; x++)
                memcpy(&rows[z * SIDE + y][x * run],
                       inputs.origin + z * inputs.stride_z + y * inputs.stride_y + x * features,
                       (size_t)lanes * sizeof(float));
    transform_rows((hc_field){rows[0], (int64_t)SIDE * ROW_INPUTS, ROW_INPUTS}, LANES,
                   hc_ceil_div(LENGTH * run, LANES), to);
}

// Lanes beyond the last feature hold what follows in memory, and are never used.
static void transform_brick(brick at, hc_field pre, int features, float *to) {
    hc_field inputs = inputs_of(at, pre, features);
    for (int first = 0; first < features;
         first += LANES, inputs.origin += LANES, to += RUN_INPUTS) {
        if (is_whole(at))
            transform_rows(inputs, hc_max(LANES, features),
                           hc_ceil_div(LENGTH * hc_min(LANES, features), LANES), to);
        else
            transform_padded(at, inputs, features, hc_min(LANES, features - first), to);
    }
}

#endif
