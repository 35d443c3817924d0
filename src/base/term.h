// A term of a sum over a layer's pixels whose result is as large as a set of weights. The
// convolution plan computes terms, and mpi/block_sum.h hands them out and adds them.
#ifndef HC_BASE_TERM_H
#define HC_BASE_TERM_H

#include "base/tensor.h"

typedef struct {
    hc_box block;    // the batch elements and pixels to sum over, in global coordinates
    hc_span filters; // the rows of the result that are wanted
    float *sums;     // where those rows are to be written, the first of them at index 0
} hc_term;

#endif
