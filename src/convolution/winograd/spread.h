// Takes a region of a layer to the points.
#ifndef HC_CONVOLUTION_WINOGRAD_SPREAD_H
#define HC_CONVOLUTION_WINOGRAD_SPREAD_H

#include "convolution/winograd/tiling.h"

// Some features of a region, transformed along z: [point][element and tile along z][y][x][feature].
typedef struct {
    const hc_tiling *tiling;
    hc_transform transform; // from the inputs, or from the outputs
    hc_box region;
    hc_span features;
    hc_point step, size; // in pixels: from tile to tile, and of all that one layer of tiles reads
    int64_t pixel_stride, row_stride, plane_stride;
    float *values;
} hc_slab;

// The floats of scratch for so many tiles and features.
int64_t hc_slab_size(const hc_tiling *tiling, int tiles, int width);
// What lies beyond the source's box counts as 0.
hc_slab hc_spread_along_z(const hc_tiling *tiling, hc_transform transform, const hc_operand *source,
                          hc_box region, hc_span features, float *scratch);
// Gives each point along y a matrix of [pixel][feature], for one row of tiles, in the slab's
// scratch.
hc_matrices hc_spread_along_y(const hc_slab *slab, int plane, int row);
// Gives each point of a plane a matrix of [tile][feature], for some rows of tiles.
void hc_spread_plane(const hc_slab *slab, int plane, hc_span rows, hc_matrices to);
// The same for all planes and rows, into hc_matrices_at(to, tiles, width).
void hc_spread(const hc_tiling *tiling, hc_transform transform, const hc_operand *source,
               hc_box region, hc_span features, float *scratch, float *to);

#endif
