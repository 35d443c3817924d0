// Finding a block and its inputs.
#ifndef HC_KERNELS_CONV3X3X3_BLOCK_H
#define HC_KERNELS_CONV3X3X3_BLOCK_H

#include "kernels/simd/vector.h"

enum {
    TAPS = 3,
    SIDE = HC_BLOCK_SIDE + TAPS - 1, // of a block's inputs
    LENGTH = HC_BLOCK_LENGTH + TAPS - 1,
    BLOCK_ROWS = SIDE * SIDE,
};

typedef struct {
    hc_point corner, size; // of its outputs
} volume_block;

KERNEL_INLINE volume_block block_from(hc_point volume, hc_point corner) {
    return (volume_block){corner,
                          {.z = hc_min(HC_BLOCK_SIDE, volume.z - corner.z),
                           .y = hc_min(HC_BLOCK_SIDE, volume.y - corner.y),
                           .x = hc_min(HC_BLOCK_LENGTH, volume.x - corner.x)}};
}

static volume_block block_at(hc_point volume, int64_t index) {
    hc_point at = hc_point_at(hc_block_grid(volume), index);
    return block_from(volume, (hc_point){.z = at.z * HC_BLOCK_SIDE,
                                         .y = at.y * HC_BLOCK_SIDE,
                                         .x = at.x * HC_BLOCK_LENGTH});
}

KERNEL_INLINE volume_block block_after(hc_point volume, volume_block at) {
    hc_point corner = at.corner;
    corner.x += HC_BLOCK_LENGTH;
    if (corner.x >= volume.x)
        corner = (hc_point){.z = corner.z, .y = corner.y + HC_BLOCK_SIDE};
    if (corner.y >= volume.y)
        corner = (hc_point){.z = corner.z + HC_BLOCK_SIDE};
    return block_from(volume, corner);
}

static bool is_whole(volume_block at) {
    return at.size.z * at.size.y * at.size.x == HC_BLOCK_SIDE * HC_BLOCK_SIDE * HC_BLOCK_LENGTH;
}

// The field whose origin is the block's first input.
static hc_field inputs_of(volume_block at, hc_field input, int64_t features) {
    input.origin += (at.corner.z - 1) * input.stride_z + (at.corner.y - 1) * input.stride_y +
                    (at.corner.x - 1) * features;
    return input;
}

#endif
