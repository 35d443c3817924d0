// Finding a brick and its inputs.
#ifndef HC_KERNELS_SIMD_CUBE_BRICK_H
#define HC_KERNELS_SIMD_CUBE_BRICK_H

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

KERNEL_INLINE brick brick_from(hc_point volume, hc_point corner) {
    return (brick){corner,
                   {.z = hc_min(HC_BRICK_SIDE, volume.z - corner.z),
                    .y = hc_min(HC_BRICK_SIDE, volume.y - corner.y),
                    .x = hc_min(HC_BRICK_LENGTH, volume.x - corner.x)}};
}

static brick brick_at(hc_point volume, int64_t index) {
    hc_point at = hc_point_at(hc_brick_grid(volume), index);
    return brick_from(volume, (hc_point){.z = at.z * HC_BRICK_SIDE,
                                         .y = at.y * HC_BRICK_SIDE,
                                         .x = at.x * HC_BRICK_LENGTH});
}

KERNEL_INLINE brick brick_after(hc_point volume, brick at) {
    hc_point corner = at.corner;
    corner.x += HC_BRICK_LENGTH;
    if (corner.x >= volume.x)
        corner = (hc_point){.z = corner.z, .y = corner.y + HC_BRICK_SIDE};
    if (corner.y >= volume.y)
        corner = (hc_point){.z = corner.z + HC_BRICK_SIDE};
    return brick_from(volume, corner);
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

#endif
