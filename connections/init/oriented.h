// Kernels in which each feature has an orientation. A type gives the weight of one synapse.
//
// The arithmetic is in float, because its rounding decides on which side of rMax an entry falls.
#ifndef HC_CONNECTIONS_INIT_ORIENTED_H
#define HC_CONNECTIONS_INIT_ORIENTED_H

#include "connections/init/patches.h"

#define HC_PI ((float)M_PI)

typedef struct {
    const hc_patch *patch;
    int pre_feature, post_feature;
    float dx, dy; // from the pre neuron to the post neuron, in pre neurons
    float pre_angle, post_angle;
} hc_synapse;

// A synapse's offset, along an orientation and across it.
typedef struct {
    float along, across;
} hc_offset;

typedef struct {
    hc_weight_init init;
    float aspect, sigma, largest_radius, smallest_radius;
    int post_orientations, pre_orientations;
    float largest_turn, angle_range;
    int flanks;
    float flank_shift, rotation;
    bool has_bowtie;
    float bowtie_angle, strength;
} hc_oriented;

typedef struct {
    hc_patch_init_type base;
    float (*weight_of)(const hc_oriented *self, const hc_synapse *synapse);
} hc_oriented_type;

extern const hc_param hc_oriented_params[];

bool hc_oriented_check(hc_method *method, hc_object *owner);
void hc_oriented_fill(const hc_method *method, const hc_patch *patch);

#define HC_ORIENTED_BY(rule)                                                                       \
    .base.method.apply = hc_compute_patches, .base.fill = hc_oriented_fill, .weight_of = (rule)

hc_offset hc_offset_at(const hc_synapse *synapse, float angle);
// The sum of the flanks' Gaussians, of those that are between `smallest_radius` and rMax away.
float hc_sum_of_flanks(const hc_oriented *self, hc_offset offset, double smallest_radius);

static inline bool hc_is_at_centre(const hc_synapse *synapse) {
    return synapse->dx == 0 && synapse->dy == 0;
}

#endif
