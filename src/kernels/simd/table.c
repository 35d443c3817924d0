// Compiled once for each instruction set, with its name in HC_KERNEL_SET and that set's flags.
#include "kernels/simd/correlate.h"
#include "kernels/simd/correlate_pooled.h"
#include "kernels/simd/cube/correlate_cube.h"
#include "kernels/simd/cube/scatter_cube.h"
#include "kernels/simd/cube/winograd.h"
#include "kernels/simd/descent.h"
#include "kernels/simd/gather_strips.h"
#include "kernels/simd/lif.h"
#include "kernels/simd/momentum.h"
#include "kernels/simd/patches.h"
#include "kernels/simd/pointwise.h"
#include "kernels/simd/pool.h"
#include "kernels/simd/pool_row.h"
#include "kernels/simd/scatter.h"
#include "kernels/simd/scatter_pooled.h"

#define JOIN(a, b) a##b
#define TABLE_OF(set) JOIN(hc_kernels_, set)
#define QUOTE(word) #word
#define NAME_OF(set) QUOTE(set)

const hc_kernels TABLE_OF(HC_KERNEL_SET) = {
    .name = NAME_OF(HC_KERNEL_SET),
    .lanes = LANES,
    .panel_width = PANEL_WIDTH,
    .gather = gather,
    .scatter = scatter,
    .strip_scratch = strip_scratch,
    .gather_strips = gather_strips,
    .correlate = correlate,
    .spread_patches = spread_patches,
    .imprint_patches = imprint_patches,
    .apply_momentum = apply_momentum,
    .convolve = convolve,
    .pool_slice = pool_slice,
    .winograd_weights = winograd_weights,
    .winograd_scratch = winograd_scratch,
    .winograd = winograd,
    .correlate_pooled = correlate_pooled,
    .scatter_pooled = scatter_pooled,
    .correlate_cube = correlate_cube,
    .scatter_cube = scatter_cube,
    .descend = descend,
    .descend_adam = descend_adam,
    .pool_row = pool_row,
    .dot = dot,
    .add_scaled = add_scaled,
    .relax = relax,
    .threshold = threshold,
    .piecewise = piecewise,
    .integrate_and_fire = integrate_and_fire,
    .norm = norm,
};
