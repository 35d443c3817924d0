// The kernel that pools: the sum or the maximum of each feature over windows of any size.
#ifndef HC_KERNELS_POOLING_INTERFACE_H
#define HC_KERNELS_POOLING_INTERFACE_H

#include "kernels/geometry.h"

// Among equal values the last wins a maximum, and a NaN wins over any number.
typedef enum { HC_WINDOW_SUM, HC_WINDOW_MAX, HC_WINDOW_MAX_OF_NONZERO } hc_window_rule;

// The place of a maximum that had no candidate. Its value is 0.
enum { HC_NO_PLACE = -1 };

// The windows of one row of outputs.
typedef struct {
    hc_window_rule rule;
    const float *input; // x = 0 of the first row of the first slice that they cover
    int64_t stride_z, stride_y;
    int nz, ny;
    hc_axis x; // output x takes the `patch` pixels from head(x) on
    int features, count;
} hc_window_row;

// Adds scale * (the rule's result) to `count` pixels. If `places` is not NULL, it gets the number
// of the pixel that won each maximum, counted in its window with x fastest. May read
// HC_TENSOR_SLACK floats past the input.
typedef void hc_pool_row(const hc_window_row *row, float scale, float *out, int32_t *places);

#endif
