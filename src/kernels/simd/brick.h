// Finding a brick, and copying its inputs.
#ifndef HC_KERNELS_SIMD_BRICK_H
#define HC_KERNELS_SIMD_BRICK_H

#include "kernels/simd/vector.h"

enum {
    TAPS = 3,
    SIDE = HC_BRICK_SIDE + TAPS - 1, // of a brick's inputs
    LENGTH = HC_BRICK_LENGTH + TAPS - 1,
    BRICK_ROWS = SIDE * SIDE,
};

typedef struct {
    hc_point corner, size; // of its outputs
} brick;

typedef struct {
    vec rows[BRICK_ROWS][LENGTH];
} staged_brick;

static brick brick_at(hc_point volume, int64_t index) {
    static const hc_point whole = {.z = HC_BRICK_SIDE, .y = HC_BRICK_SIDE, .x = HC_BRICK_LENGTH};
    brick found = {hc_point_at(hc_brick_grid(volume), index)};
    for (int a = 0; a < HC_AXES; a++) {
        found.corner.at[a] *= whole.at[a];
        found.size.at[a] = hc_min(whole.at[a], volume.at[a] - found.corner.at[a]);
    }
    return found;
}

static bool is_whole(brick at) {
    return at.size.z * at.size.y * at.size.x == HC_BRICK_SIDE * HC_BRICK_SIDE * HC_BRICK_LENGTH;
}

// The field whose origin is the brick's first input.
static hc_field inputs_of(brick at, hc_field input, int64_t features) {
    input.origin += (at.corner.z - 1) * input.stride_z + (at.corner.y - 1) * input.stride_y +
                    (at.corner.x - 1) * features;
    return input;
}

// Copies a vector from each of the first `count` pixels of the brick's rows, and leaves zeros
// where the brick is incomplete.
KERNEL_INLINE void stage_brick(brick at, hc_field inputs, int64_t features, int count,
                               staged_brick *to) {
    if (!is_whole(at))
        memset(to, 0, sizeof *to);
    for (int z = 0; z < at.size.z + TAPS - 1; z++) {
        for (int y = 0; y < at.size.y + TAPS - 1; y++) {
            const float *from = inputs.origin + z * inputs.stride_z + y * inputs.stride_y;
            for (int x = 0; x < count; x++, from += features) {
                KEEP_IN_REGISTER(from);
                to->rows[z * SIDE + y][x] = vec_load(from);
            }
        }
    }
}

#endif
