// The kernels for weights that are not shared, where each pre neuron has a patch of its own.
#ifndef HC_KERNELS_PATCHES_INTERFACE_H
#define HC_KERNELS_PATCHES_INTERFACE_H

#include "kernels/geometry.h"

// Some pixels of one row of the pre layer, and the rows of their patches that land in one slice of
// a box of the post layer. A column is a value in a row: x * nf + feature.
//
// The kernels' pointers are to feature 0 of the first pixel, to the first of those rows in its
// patch, and to the first column of the first post row.
typedef struct {
    const hc_geometry *geometry;
    hc_span pixels, features; // of the pre layer
    hc_span columns;          // of the post layer
    int rows, elements;
    int first_held; // the first column of a patch that is in memory
    int64_t patch_size, patch_stride_y;
    int64_t pre_stride_b, post_stride_b, post_stride_y;
} hc_patch_row;

typedef struct {
    // post += pre * weights
    void (*spread)(const hc_patch_row *row, const float *pre, const float *weights, float *post);
    // weights += rate * pre * post
    void (*imprint)(const hc_patch_row *row, float rate, const float *pre, const float *post,
                    float *weights);
} hc_patch_kernels;

#endif
