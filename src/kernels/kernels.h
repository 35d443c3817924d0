// The kernel table: all heavy arithmetic, on plain arrays, for one instruction set.
//
// A kernel runs on the calling thread. What it computes for one output never depends on the range
// that it was asked for, so callers may cut the work among threads as they like.
#ifndef HC_KERNELS_KERNELS_H
#define HC_KERNELS_KERNELS_H

#include "base/sum.h"
#include "kernels/activation/interface.h"
#include "kernels/conv_layer/interface.h"
#include "kernels/neurons/interface.h"
#include "kernels/optimizer/interface.h"
#include "kernels/patches/interface.h"
#include "kernels/pooling/interface.h"
#include "kernels/sparse_code/interface.h"

typedef enum { HC_SUM_OF_MAGNITUDES, HC_SUM_OF_SQUARES, HC_COUNT_ABOVE } hc_norm;
// x, |x|, x x or x y, of which none is rounded.
typedef enum { HC_VALUES, HC_MAGNITUDES, HC_SQUARES, HC_PRODUCTS } hc_terms;

typedef struct hc_winograd_kernels hc_winograd_kernels;

typedef struct {
    const char *name;
    int lanes; // floats in a vector

    float (*dot)(int64_t count, const float *a, const float *b);
    // to += scale * from
    void (*add_scaled)(int64_t count, float scale, const float *from, float *to);
    // Summed in double. `floor` is the magnitude that HC_COUNT_ABOVE counts from.
    double (*norm)(int64_t count, const float *values, hc_norm norm, float floor);
    // For each pixel, the sum of its features' magnitudes.
    void (*sum_magnitudes)(int pixels, int features, const float *values, float *sums);
    // Adds the term of value i to sums[i % features]. Only HC_PRODUCTS reads y.
    void (*add_terms)(hc_terms kind, int64_t count, int features, const float *x, const float *y,
                      hc_sum *sums);

    // Each other operation has a folder, whose interface.h describes its kernels.
    hc_convolution_kernels convolution;
    hc_conv_layer_kernels conv_layer;
    const hc_winograd_kernels *winograd;
    hc_patch_kernels patches;
    hc_pool_row *pool_row;
    hc_neuron_kernels neurons;
    hc_activation_kernels activation;
    hc_optimizer_kernels optimizer;
    hc_sparse_code_kernels sparse_code;
} hc_kernels;

// The tables that this CPU can run, fastest first, ended by NULL.
const hc_kernels *const *hc_kernels_available(void);
// The fastest table, or the one that the environment variable HYPERCOL_KERNELS names.
const hc_kernels *hc_kernels_choose(void);

#endif
