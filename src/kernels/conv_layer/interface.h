// The kernels for a network's convolutional layer: direct sums, max-pools, and the sparse gradients
// behind those. All may read HC_TENSOR_SLACK floats past what they are given.
#ifndef HC_KERNELS_CONV_LAYER_INTERFACE_H
#define HC_KERNELS_CONV_LAYER_INTERFACE_H

#include "kernels/convolution/interface.h"

// The product of a matrix that is scattered over a tensor and a packed panel of a few vectors'
// width. The matrix has values[starts[r] + offsets[i]] in row r and column i. Row r of the result
// lies at results + places[r], and gains scale * (bias + the products, added in the order of i).
typedef struct {
    const float *values;
    const int64_t *starts, *offsets;
    int rows;
    int64_t depth;
    const float *panel; // `depth` rows of `width` values, each padded to whole vectors
    int width;
    const float *bias; // may be NULL
    float scale;
    bool overwrites;
    float *results;
    const int64_t *places;
    // If set, it meanwhile fetches the `width` values at each of `depth` offsets from `wanted`.
    const float *wanted;
    const int64_t *wanted_offsets;
} hc_panel_product;

// Every kernel set's block of rows divides this.
enum { HC_PANEL_ROWS = 24 };

enum { HC_LARGEST_POOL = 4, HC_MOST_POOL_PLACES = 64 };

// A row of a max-pool's windows, and of the pooled pixels that they give.
typedef struct {
    hc_point pool;
    int pixels, features;
    hc_field windows;
    float *pooled;
    uint8_t *argmax;
} hc_pooled_row;

// For each feature, a pixel's argmax is a byte with the place of the maximum in its window, counted
// with x fastest. They are padded to whole floats, so that a tensor can hold them.
static inline int hc_argmax_floats(int features) {
    return hc_ceil_div(features, sizeof(float));
}

// A box of the gradient of one batch element of a max-pool's output. Before the pool it is
// scale * values at the argmax, and 0 elsewhere. The convolution has no dilation.
typedef struct {
    const hc_geometry *geometry;
    hc_point pool, size;
    hc_field values, argmax;
    float scale;
} hc_pooled_gradient;

// The limits of argmax_scatter: the side of a patch, and the sums before pooling that reach a box.
enum { HC_LARGEST_SCATTERED_PATCH = 5, HC_MOST_SCATTERED_SUMS = 4352 };

typedef struct {
    // Panels are best `best_vectors` wide, and at most `most_vectors`.
    int best_vectors, most_vectors;
    void (*multiply_panel)(const hc_panel_product *product);
    // Makes a panel of the `width` values at each of `depth` offsets.
    void (*pack_panel)(const float *values, const int64_t *offsets, int depth, int width,
                       float *panel);

    // pooled += scale * the maxima. The argmax may be NULL.
    void (*max_pool)(const hc_pooled_row *row, float scale, bool overwrites);
    // Sets the windows to the pooled values at their argmax, and to 0 elsewhere.
    void (*unpool)(const hc_pooled_row *row);

    // These two add to the weight gradient of some filters, of which `sums` starts with the first.
    // `input` starts at the first patch. The second is for 3 x 3 x 3 patches of stride 1 and a pool
    // of 2, and does one vector of the channels.
    void (*argmax_correlate)(const hc_pooled_gradient *gradient, hc_field input, hc_span filters,
                             float *sums, bool overwrites);
    void (*block_correlate)(const hc_pooled_gradient *gradient, hc_field input, int vector,
                            hc_span filters, float *sums, bool overwrites);
    // Adds to some channels of a box of the input's gradient. `input` starts at the box, whose
    // origin counts from the first patch. It is for a stride of 1, and along x for 3 or 5 taps and
    // a pool of 2.
    void (*argmax_scatter)(const hc_pooled_gradient *gradient, const float *weights, hc_field input,
                           hc_box box, hc_span channels);
} hc_conv_layer_kernels;

#endif
