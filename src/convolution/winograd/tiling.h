// How Winograd's method cuts a layer into tiles, which count from the layer's origin.
//
// Work is done on a region, which is a box of tiles. It is transformed along z into a slab with a
// plane for each point. Each plane is then a flat convolution, whose weights fit a core's cache. It
// is transformed along y and x, a few rows of tiles at a time, which gives a matrix for each point.
#ifndef HC_CONVOLUTION_WINOGRAD_TILING_H
#define HC_CONVOLUTION_WINOGRAD_TILING_H

#include "convolution/method.h"
#include "kernels/winograd/interface.h"

// Backward-data is a forward pass with flipped taps. Backward-weights has the forward pass's
// tiling.
typedef struct {
    const hc_winograd_kernels *kernels;
    const hc_scheme *z, *y, *x;
    hc_point lead; // how far the first tile's inputs start before the layer
    int lanes;
    int taps, points, plane_points; // of a tile
    int sources, results;           // the features that are read, and those that are written
    int direct_taps; // along x that count among the sources: 1 unless the scheme is HC_DIRECT
    int64_t tiles;   // of the whole batch
    double cycles;   // for one batch element
} hc_tiling;

enum {
    // Enough tiles to repay transforming the weights for them, and few enough to stay in cache.
    HC_REGION_TILES = 32,
    HC_TILES_IN_A_ROW = 16, // of a region, at most
    HC_MOST_TRANSFORMED =
        1 << 21, // floats of weights, or of their sums, that are stored at the points
};

// The cheapest that is accurate enough. Its cycles are infinite if no schemes fit the geometry.
hc_tiling hc_tiling_of(const hc_pass_plan *plan);
// The same cycles, but infinite for a layer that is too small to be worth any rounding.
double hc_winograd_cost(const hc_pass_plan *plan);
// A part takes whole tiles, and transforms all of its weights and sources however small it is.
double hc_winograd_cost_of_part(const hc_pass_plan *plan, hc_box box);
hc_point hc_tile_size(const hc_tiling *tiling);

// The tiles of a region that passes by stored weights or sums. Large tiles come in fewer.
int hc_passing_tiles(const hc_tiling *tiling);

// The tiles that overlap a box of pixels, cut evenly into regions.
typedef struct {
    hc_box tiles;
    hc_shape parts;
} hc_regions;

hc_regions hc_regions_of(hc_box pixels, hc_point tile_size, int most_tiles);
hc_box hc_region_at(const hc_regions *regions, int64_t index);

static inline int hc_tile_rows(hc_box region) {
    return region.shape.nb * region.shape.nz * region.shape.ny;
}

static inline int hc_tile_count(hc_box region) {
    return hc_tile_rows(region) * region.shape.nx;
}

// Part `index` of a span that is cut evenly.
static inline hc_span hc_part_of(hc_span whole, int parts, int64_t index) {
    int64_t count = whole.end - whole.first;
    return (hc_span){whole.first + (int)(count * index / parts),
                     whole.first + (int)(count * (index + 1) / parts)};
}

// A panel is the features of one block of products. The last takes in a lone vector that is left.
int hc_panels_of(const hc_tiling *tiling, int features);
hc_span hc_panel_at(const hc_tiling *tiling, int features, int index);
int hc_widest_panel(const hc_tiling *tiling, int features);

// The floats that features take up, in whole vectors.
static inline int hc_width_of(const hc_tiling *tiling, hc_span features) {
    return hc_round_up(features.end - features.first, tiling->lanes);
}

// An odd number of cache lines, which keeps the values of a line out of each other's cache sets.
static inline int64_t hc_staggered(int64_t floats) {
    return ((floats + 15) / 16 | 1) * 16;
}

// Matrices of `rows` x `width`, and the floats that they take.
static inline hc_matrices hc_matrices_at(float *values, int64_t rows, int width) {
    return (hc_matrices){values, hc_staggered(rows * width), width};
}

static inline int64_t hc_matrices_size(int points, int64_t rows, int width) {
    return points * hc_staggered(rows * width);
}

static inline hc_matrices hc_from_point(hc_matrices matrices, int point) {
    matrices.values += point * matrices.point_stride;
    return matrices;
}

#endif
