// The kernels for 3 x 3 x 3 convolutions cut a volume into bricks of 4 x 4 x 8 outputs, counted
// with x fastest. A brick reads 6 x 6 x 10 inputs. Those at the far faces may be incomplete.
#ifndef HC_KERNELS_BRICK_H
#define HC_KERNELS_BRICK_H

#include "kernels/geometry.h"

enum { HC_BRICK_SIDE = 4, HC_BRICK_LENGTH = 8 };
// In one call: enough to repay fetching the weights, and few enough to stay in cache.
enum { HC_MOST_BRICKS = 8 };

// Bricks from `first` up to `end`.
typedef struct {
    int64_t first, end;
} hc_bricks;

static inline hc_shape hc_brick_grid(hc_point size) {
    return (hc_shape){.nb = 1,
                      .nz = hc_ceil_div(size.z, HC_BRICK_SIDE),
                      .ny = hc_ceil_div(size.y, HC_BRICK_SIDE),
                      .nx = hc_ceil_div(size.x, HC_BRICK_LENGTH),
                      .nf = 1};
}

static inline int64_t hc_brick_count(hc_point size) {
    return hc_element_size(hc_brick_grid(size));
}

#endif
