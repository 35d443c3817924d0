// Compiled once for each instruction set, with HC_ISA_<name> defined and that set's flags.
#include "kernels/simd/correlate.h"
#include "kernels/simd/gather.h"
#include "kernels/simd/pointwise.h"
#include "kernels/simd/scatter.h"

const hc_kernels KERNEL_TABLE = {
    .name = KERNEL_SET_NAME,
    .lanes = LANES,
    .panel_width = PANEL_WIDTH,
    .gather = gather,
    .scatter = scatter,
    .correlate = correlate,
    .add_scaled = add_scaled,
    .relax = relax,
    .threshold = threshold,
    .piecewise = piecewise,
    .norm = norm,
};
