// The product of two matrices of any depth.
#ifndef HC_CONVOLUTION_PRODUCT_H
#define HC_CONVOLUTION_PRODUCT_H

#include "kernels/kernels.h"

// c += scale * a b. With a `batch` too small to reuse the rows of b, fetching them is what takes
// time, and the hardware's prefetcher follows only a few at once. That changes the rounding, so it
// is the batch of all ranks.
static inline void hc_multiply(const hc_kernels *kernels, int batch, hc_matrix a, hc_matrix b,
                               int depth, float scale, hc_slice_box c) {
    int step = batch <= 2 ? HC_MOST_DEPTH / 4 : HC_MOST_DEPTH;
    for (; depth > 0; depth -= step, a.values += step, b.values += step * b.stride)
        kernels->convolution.multiply(a, b, hc_min(step, depth), scale, c);
}

#endif
