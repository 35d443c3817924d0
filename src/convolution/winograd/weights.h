// Takes a block of weights to the points, or a block of their gradient back.
//
// The points are visited a row at a time: those along x, at one point of z and y. So a row can be
// used while it is in the first cache, and the 8 times larger whole need never exist.
#ifndef HC_CONVOLUTION_WINOGRAD_WEIGHTS_H
#define HC_CONVOLUTION_WINOGRAD_WEIGHTS_H

#include "convolution/winograd/tiling.h"

// At each tap or point, a block is a matrix of [feature][panel's feature].
typedef struct {
    const hc_tiling *tiling;
    hc_span features, panel;
    hc_matrices taps, along_y, row; // in scratch; the last is for the caller
} hc_weight_block;

int64_t hc_weight_block_size(const hc_tiling *tiling, int features, int width);
hc_weight_block hc_weight_block_at(const hc_tiling *tiling, hc_span features, hc_span panel,
                                   float *scratch);

static inline int hc_point_rows(const hc_tiling *tiling) {
    return tiling->z->shape.points * tiling->y->shape.points;
}

// The panel is of the pass's results. After this, the rows must be asked for in order.
void hc_load_weight_block(const hc_weight_block *block, hc_pass pass, const float *weights);
void hc_spread_weights(const hc_weight_block *block, int row, hc_matrices to);

// The panel is of channels. The rows must be given in order, and then `sums` gets the block's
// filters, the first of them at index 0.
void hc_collect_weights(const hc_weight_block *block, int row, hc_matrices from);
void hc_store_weight_block(const hc_weight_block *block, float scale, bool adds, float *sums);

#endif
