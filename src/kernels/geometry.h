// Which neurons a patch of weights joins.
//
// On each axis pre neuron x reaches the `patch` post neurons from head(x) on. Kernels repeat every
// `shrink` pre neurons (the unit cell), and weights are stored as
// [cell z][cell y][cell x][pre feature][patch z][patch y][patch x][post feature].
#ifndef HC_KERNELS_GEOMETRY_H
#define HC_KERNELS_GEOMETRY_H

#include "base/tensor.h"

// One of `shrink` (pre neurons to a post neuron) and `stretch` (the reverse) is 1.
typedef struct {
    int shrink, stretch, patch, pad;
} hc_axis;

typedef struct {
    hc_axis axis[HC_AXES];
    int pre_features, post_features;
} hc_geometry;

// The axis whose patches are centred on their pre neuron.
hc_axis hc_centred_axis(int shrink, int stretch, int patch);

static inline int hc_head(hc_axis axis, int x) {
    int head = axis.stretch * x - axis.pad;
    return axis.shrink == 1 ? head : hc_floor_div(head, axis.shrink);
}

static inline int hc_cell(hc_axis axis, int x) {
    return axis.shrink == 1 ? 0 : hc_floor_mod(x, axis.shrink);
}

// The same synapses as the post neurons see them.
static inline hc_axis hc_reverse_axis(hc_axis axis) {
    return (hc_axis){axis.stretch, axis.shrink, axis.patch / axis.stretch * axis.shrink, axis.pad};
}

// The pre neurons from `first` up to `end`, halo included.
typedef struct {
    int first, end;
} hc_span;

// The pre neurons that reach any of `count` post neurons from `first` on.
static inline hc_span hc_sources(hc_axis axis, int first, int count) {
    hc_axis back = hc_reverse_axis(axis);
    return (hc_span){hc_head(back, first), hc_head(back, first + count - 1) + back.patch};
}

// The index of the kernel of feature 0 at a pre position.
static inline int64_t hc_first_kernel(const hc_geometry *geometry, hc_point pre) {
    const hc_axis *axis = geometry->axis;
    int64_t row =
        (int64_t)hc_cell(axis[HC_Z], pre.z) * axis[HC_Y].shrink + hc_cell(axis[HC_Y], pre.y);
    return (row * axis[HC_X].shrink + hc_cell(axis[HC_X], pre.x)) * geometry->pre_features;
}

// 3 x 3 x 3 between layers of one size, which has kernels of its own.
bool hc_is_cube_of_three(const hc_geometry *geometry);
hc_geometry hc_reverse_geometry(const hc_geometry *geometry);
// How far beyond the pre layer's edge delivery reads.
hc_point hc_geometry_halo(const hc_geometry *geometry);
// The unit cell, with the pre features; its size is the number of kernels.
hc_shape hc_cell_shape(const hc_geometry *geometry);
hc_shape hc_patch_shape(const hc_geometry *geometry);

// The position of pixel number `index` of a shape, counted in memory order.
hc_point hc_point_at(hc_shape shape, int64_t index);
// Where the weights are by which post pixel `post` hears the pixel `tap` of its window: the index
// of that of pre feature 0 and post feature 0.
int64_t hc_synapse_at(const hc_geometry *geometry, hc_point post, hc_point tap);
// Writes the same synapses as weights of the reverse geometry.
void hc_transpose_weights(const hc_geometry *geometry, const float *weights, float *transposed);

#endif
