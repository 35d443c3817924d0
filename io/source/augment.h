// Augmentation: how a sample is cropped, turned and flipped into a layer, and the noise on it. All
// of it follows from one draw, so a sample and its target move together, on any rank.
#ifndef HC_IO_SOURCE_AUGMENT_H
#define HC_IO_SOURCE_AUGMENT_H

#include "column/interface/param.h"
#include "io/source/sample.h"

// What a sample and its target have in common. The sets of axes have the bits 1 << HC_Z and so on.
typedef struct {
    int flipped_axes, turned_axes;
    bool crops;
} hc_moves;

typedef struct {
    hc_moves moves;
    float pad_value, noise;
    uint64_t noise_salt; // tells this layer's noise from another's
} hc_augmentation;

extern const hc_param hc_augmentation_params[];

static inline bool hc_has_moves(hc_moves moves) {
    return moves.flipped_axes || moves.turned_axes || moves.crops;
}

static inline bool hc_same_moves(hc_moves a, hc_moves b) {
    return a.flipped_axes == b.flipped_axes && a.turned_axes == b.turned_axes && a.crops == b.crops;
}

// Without a draw nothing is random: a crop is from the middle, and there is no noise.
hc_placement hc_place_sample(const hc_augmentation *augmentation, const uint64_t *draw,
                             hc_shape sample, hc_shape layer);
// The box of the sample that a box of the layer shows. It has nx = 0 if all that is padding.
hc_box hc_shown_part(const hc_placement *placement, hc_box window);
// Writes a box of the layer without gaps: the sample's values with its levels, placement and noise.
void hc_shown_values(const hc_sample *sample, hc_point origin, hc_shape shape, float *values);

#endif
