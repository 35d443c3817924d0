// The kernels for 3 x 3 x 3 convolutions of stride 1. They cut a volume into blocks of 4 x 4 x 8
// outputs, counted with x fastest. A block reads 6 x 6 x 10 inputs. Those at the far faces may be
// incomplete.
#ifndef HC_KERNELS_CONV3X3X3_INTERFACE_H
#define HC_KERNELS_CONV3X3X3_INTERFACE_H

#include "kernels/convolution/interface.h"

enum { HC_BLOCK_SIDE = 4, HC_BLOCK_LENGTH = 8 };
// In one call: enough to repay fetching the weights, and few enough to stay in cache.
enum { HC_MOST_BLOCKS = 8 };

// Blocks from `first` up to `end`.
typedef struct {
    int64_t first, end;
} hc_blocks;

static inline hc_shape hc_block_grid(hc_point size) {
    return (hc_shape){.nb = 1,
                      .nz = hc_ceil_div(size.z, HC_BLOCK_SIDE),
                      .ny = hc_ceil_div(size.y, HC_BLOCK_SIDE),
                      .nx = hc_ceil_div(size.x, HC_BLOCK_LENGTH),
                      .nf = 1};
}

static inline int64_t hc_block_count(hc_point size) {
    return hc_element_size(hc_block_grid(size));
}

// One batch element of a convolution with a bias and a max-pool of 1 or 2 pixels a side.
typedef struct {
    const hc_geometry *geometry;
    int pool;
    hc_point size;        // before pooling
    bool are_transformed; // the weights, by winograd_weights, which pays if they serve many calls
    const float *weights, *bias;
    hc_field input, output;
    hc_argmax argmax; // set only if it pools
} hc_winograd_3d_job;

// A panel is one vector of filters. All may read HC_TENSOR_SLACK floats past weights and input.
typedef struct {
    // Sets the output of up to HC_MOST_BLOCKS blocks for some panels, by Winograd's F(4,3).
    void (*winograd)(const hc_winograd_3d_job *job, hc_blocks blocks, hc_span panels,
                     float *scratch);
    int64_t (*winograd_scratch)(const hc_geometry *geometry); // in floats
    void (*winograd_weights)(const hc_geometry *geometry, const float *weights, int panel,
                             float *transformed);
    // Behind a pool of 2: adds what some blocks give to the weight gradient of some filters, for
    // one vector of the channels. Vector 0 also adds to `bias_sums`, unless that is NULL.
    void (*argmax_correlate)(const hc_pooled_gradient *gradient, hc_field input, hc_blocks blocks,
                             int vector, hc_span filters, float *sums, float *bias_sums);
    // Behind a pool of 2: adds to some slices and channels of the input's gradient.
    void (*argmax_scatter)(const hc_pooled_gradient *gradient, const float *weights, hc_field input,
                           hc_span slices, hc_span channels);
} hc_conv3x3x3_kernels;

#endif
