// The table of Winograd's kernels.
#ifndef HC_KERNELS_WINOGRAD_WINOGRAD_H
#define HC_KERNELS_WINOGRAD_WINOGRAD_H

#include "kernels/winograd/copies.h"
#include "kernels/winograd/products.h"
#include "kernels/winograd/transform.h"

static const hc_winograd_kernels winograd_kernels = {
    {FOR_EACH_SCHEME(SCHEME_ENTRY) SCHEME_ENTRY(one_tap, 1, HC_DIRECT_PIXELS + HC_DIRECT_TAPS - 1,
                                                1, HC_DIRECT_PIXELS, HC_DIRECT_PIXELS, 0, 1)},
    POINT_VECTORS,
    multiply_points,
    correlate_points,
    convolve_points,
    store_results,
    store_maxima,
    transpose_matrices,
};

#endif
