// The geometry of a convolution: which pixels of its input each pixel of its output reads.
//
// On each axis, output pixel x reads a patch of `patch` input pixels from hc_head(x) on. It has one
// filter for each of its features, and a filter has a weight for each pixel of the patch and each
// channel (feature of the input). Where the output is the larger side, `shrink` neighbouring
// outputs each have filters of their own, and that unit cell repeats. Weights are stored as
// [cell z][cell y][cell x][filter][patch z][patch y][patch x][channel].
//
// A Conv3DConn computes such an output from its pre layer. A HyPerConn is the transposed
// convolution: its pre neurons own the filters, and add them to their patches of the post layer.
#ifndef HC_KERNELS_GEOMETRY_H
#define HC_KERNELS_GEOMETRY_H

#include "base/tensor.h"

// `stretch` is the stride and `shrink` its inverse, so one of them is 1. `pad` is how far the patch
// of output 0 starts before the input, in pixels of the larger side.
typedef struct {
    int shrink, stretch, patch, pad;
} hc_axis;

typedef struct {
    hc_axis axis[HC_AXES];
    int filters, channels;
} hc_geometry;

// The axis whose patches are centred on their output pixel.
hc_axis hc_centred_axis(int shrink, int stretch, int patch);

static inline int hc_head(hc_axis axis, int x) {
    int head = axis.stretch * x - axis.pad;
    return axis.shrink == 1 ? head : hc_floor_div(head, axis.shrink);
}

static inline int hc_cell(hc_axis axis, int x) {
    return axis.shrink == 1 ? 0 : hc_floor_mod(x, axis.shrink);
}

// The axis of the transposed convolution. `patch` must be a multiple of `stretch`.
static inline hc_axis hc_reverse_axis(hc_axis axis) {
    return (hc_axis){axis.stretch, axis.shrink, axis.patch / axis.stretch * axis.shrink, axis.pad};
}

// The outputs, halo included, whose patches overlap `count` inputs from `first` on.
static inline hc_span hc_sources(hc_axis axis, int first, int count) {
    hc_axis back = hc_reverse_axis(axis);
    return (hc_span){hc_head(back, first), hc_head(back, first + count - 1) + back.patch};
}

// The index, among all filters of the unit cell, of the first one of an output pixel.
static inline int64_t hc_first_kernel(const hc_geometry *geometry, hc_point at) {
    const hc_axis *axis = geometry->axis;
    int64_t row =
        (int64_t)hc_cell(axis[HC_Z], at.z) * axis[HC_Y].shrink + hc_cell(axis[HC_Y], at.y);
    return (row * axis[HC_X].shrink + hc_cell(axis[HC_X], at.x)) * geometry->filters;
}

// Whether patches are 3 x 3 x 3 with a stride of 1.
bool hc_is_3x3x3(const hc_geometry *geometry);
// That of the transposed convolution, in which input and output change places.
hc_geometry hc_reverse_geometry(const hc_geometry *geometry);
// How far beyond the output's edge there are pixels whose patches overlap the input.
hc_point hc_geometry_halo(const hc_geometry *geometry);
// The unit cell, with the filters of a pixel as its features.
hc_shape hc_cell_shape(const hc_geometry *geometry);
hc_shape hc_patch_shape(const hc_geometry *geometry);
int64_t hc_weight_count(const hc_geometry *geometry);

// The position of pixel number `index` of a shape, counted in memory order.
hc_point hc_point_at(hc_shape shape, int64_t index);
// The index of the first weight between a pixel of the input and the pixel `tap` of the patch that
// it has in the reverse geometry.
int64_t hc_reverse_weight_at(const hc_geometry *geometry, hc_point input, hc_point tap);
// Writes the same weights in the order of the reverse geometry.
void hc_transpose_weights(const hc_geometry *geometry, const float *weights, float *transposed);

#endif
