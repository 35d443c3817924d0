// Cuts work on the patches of single neurons into the rows that the kernels take.
// Positions are global.
#ifndef HC_CONNECTIONS_PATCHES_ROWS_H
#define HC_CONNECTIONS_PATCHES_ROWS_H

#include "column/interface/conn.h"

// A tensor whose first pixel inside the halo lies at `origin`.
typedef struct {
    const hc_tensor *tensor;
    hc_point origin;
} hc_placed;

// The post neurons that a pre pixel's patches would reach if the layer had no edge.
hc_box hc_reach(const hc_geometry *geometry, hc_point pre);

// The synapses from a row of the held pre pixels to a box of post neurons.
typedef struct {
    const hc_weights *weights;
    hc_placed pre, post;
    hc_point start; // of the row
    hc_box box;
} hc_patch_job;

// A row for the kernels, and the offsets of their pointers.
typedef struct {
    hc_patch_row row;
    int64_t pre, weights, post;
} hc_patch_slice;

// Describes slice `z` of the box, with all features. False if the row does not reach it.
bool hc_slice_of(const hc_patch_job *job, int z, hc_patch_slice *slice);

#endif
