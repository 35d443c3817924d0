// Compiled once for each instruction set, with its name in HC_KERNEL_SET and that set's flags.
#include "kernels/activation/activate.h"
#include "kernels/arrays/sums.h"
#include "kernels/conv_layer/argmax_correlate.h"
#include "kernels/conv_layer/argmax_scatter.h"
#include "kernels/conv_layer/block_correlate.h"
#include "kernels/conv_layer/panel.h"
#include "kernels/convolution/correlate.h"
#include "kernels/convolution/multiply.h"
#include "kernels/convolution/winograd_1d.h"
#include "kernels/neurons/lif.h"
#include "kernels/neurons/rates.h"
#include "kernels/optimizer/updates.h"
#include "kernels/patches/patches.h"
#include "kernels/pooling/pool_row.h"
#include "kernels/sparse_code/descend.h"
#include "kernels/sparse_code/violators.h"
#include "kernels/winograd/winograd.h"

#define JOIN(a, b) a##b
#define TABLE_OF(set) JOIN(hc_kernels_, set)
#define QUOTE(word) #word
#define NAME_OF(set) QUOTE(set)

const hc_kernels TABLE_OF(HC_KERNEL_SET) = {
    .name = NAME_OF(HC_KERNEL_SET),
    .lanes = LANES,
    .dot = dot,
    .add_scaled = add_scaled,
    .norm = norm,
    .sum_magnitudes = sum_magnitudes,
    .add_terms = add_to_sums,
    .convolution = {PANEL_WIDTH, gather, winograd_1d, winograd_1d_scratch, scatter, multiply,
                    correlate},
    .conv_layer = {BEST_PANEL_VECTORS, MOST_PANEL_VECTORS, multiply_panel, pack_panel, max_pool,
                   unpool, argmax_correlate, block_correlate, argmax_scatter},
    .winograd = &winograd_kernels,
    .patches = {spread_patches, imprint_patches},
    .pool_row = pool_row,
    .neurons = {relax, threshold, piecewise, integrate_and_fire},
    .activation = {activate, backpropagate, scale_and_add_map},
    .optimizer = {sgd, adam, apply_momentum},
    .sparse_code = {descend_coordinates, subtract_coordinates, subtract_gram_rows, find_violators},
};
