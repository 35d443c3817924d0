// A dictionary's products by Winograd's F(4,3) or F(4,4) along y (hc_winograd_1d), with matrices
// from Toom and Cook's construction. The four rows of a Winograd tile share their rounding, so
// tiles count from the whole side's first row, and the source must reach as far as the tiles at the
// own part's edges do.
#include "convolution/method.h"

#include <string.h>

// Where the own part starts within a tile, each range of rows computes one tile too many.
enum { ROWS_OUT_OF_STEP = 8 * HC_WINOGRAD_ROWS };
// For one batch element. Below this a pass is too short for the gain to show.
enum { FEWEST_PRODUCTS = 1 << 21 };

// The last point is infinity. Small points of both signs keep the rounding low.
static const double FINITE_POINTS[HC_MOST_POINTS - 1] = {0, 1, -1, 0.5, -2, -0.5};

// The polynomial that is zero at all finite points but the one numbered `except`, and its value
// there.
static double vanishing_polynomial(int finite, int except, float *coefficients) {
    double value = 1;
    coefficients[0] = 1;
    for (int root = 0; root < finite; root++) {
        if (root == except)
            continue;
        for (int k = finite; k >= 0; k--)
            coefficients[k] =
                (k > 0 ? coefficients[k - 1] : 0) - (float)FINITE_POINTS[root] * coefficients[k];
        value *= except < finite ? FINITE_POINTS[except] - FINITE_POINTS[root] : 1;
    }
    return value;
}

static void fill_matrices(hc_winograd_1d *matrices) {
    int finite = matrices->points - 1;
    for (int point = 0; point < finite; point++) {
        double value = vanishing_polynomial(finite, point, matrices->input[point]);
        for (int tap = 0; tap < matrices->taps; tap++)
            matrices->weight[point][tap] = (float)(pow(FINITE_POINTS[point], tap) / value);
        for (int row = 0; row < HC_WINOGRAD_ROWS; row++)
            matrices->output[row][point] = (float)pow(FINITE_POINTS[point], row);
    }
    vanishing_polynomial(finite, finite, matrices->input[finite]);
    matrices->weight[finite][matrices->taps - 1] = matrices->output[HC_WINOGRAD_ROWS - 1][finite] =
        1;
}

static int taps_in_a_phase(const hc_pass_plan *plan) {
    return hc_ceil_div(plan->geometry.axis[HC_Y].patch, plan->geometry.axis[HC_Y].stretch);
}

static int products_for(int length, int taps) {
    return hc_ceil_div(length, taps) * (taps + HC_WINOGRAD_ROWS - 1);
}

// From the first row of the first tile to that of the own part.
static int rows_before(const hc_pass_plan *plan) {
    return plan->result->own.origin.y % HC_WINOGRAD_ROWS;
}

// All but the matrices.
static hc_winograd_1d describe(const hc_pass_plan *plan) {
    int length = taps_in_a_phase(plan),
        taps = products_for(length, 3) <= products_for(length, 4) ? 3 : 4;
    hc_box own = plan->result->own;
    hc_point size = {.y = plan->result->whole.ny - own.origin.y + rows_before(plan),
                     .x = hc_max(1, own.shape.nx)};
    return (hc_winograd_1d){plan->geometry, size, taps, taps + HC_WINOGRAD_ROWS - 1,
                            hc_ceil_div(length, taps) * plan->geometry.axis[HC_Y].stretch};
}

static bool applies(const hc_pass_plan *plan) {
    return plan->problem->kind == HC_CONV_DICTIONARY && plan->pass != HC_BACKWARD_WEIGHTS &&
           plan->problem->allows_rounding && taps_in_a_phase(plan) >= 3 &&
           hc_element_size(hc_cell_shape(&plan->geometry)) == plan->geometry.filters;
}

// Each point's sum must be long enough to repay storing it, and be shared by enough filters to
// repay transforming the source. Then the transforms take about a quarter of what gather would.
static double cost(const hc_pass_plan *plan) {
    hc_winograd_1d self = describe(plan);
    hc_shape patch = hc_patch_shape(&plan->geometry);
    patch.ny = self.patch_rows;
    if (hc_element_size(patch) < 16 || plan->geometry.filters < 16 ||
        plan->result->whole.ny < HC_WINOGRAD_ROWS || hc_direct_products(plan) < FEWEST_PRODUCTS)
        return INFINITY;
    int length = taps_in_a_phase(plan);
    return hc_direct_cost(plan) *
           (0.25 + products_for(length, self.taps) / (1.0 * HC_WINOGRAD_ROWS * length));
}

// The floats in one row of a packed patch, for so many filters.
static int64_t packed_row(const hc_pass_plan *plan, int filters) {
    int64_t lanes = plan->resources.kernels->lanes;
    return lanes * hc_ceil_div(filters, (int)lanes) * plan->geometry.axis[HC_X].patch *
           plan->geometry.channels;
}

static bool set_up(hc_pass_plan *plan) {
    const hc_convolution_kernels *kernels = &plan->resources.kernels->convolution;
    hc_winograd_1d *self = plan->state = hc_pool_alloc(plan->resources.pool, 1, sizeof *self);
    if (!self)
        return false;
    *self = describe(plan);
    fill_matrices(self);
    hc_shape patch = hc_patch_shape(&plan->geometry);
    plan->traits.row_multiple = HC_WINOGRAD_ROWS;
    plan->traits.wanted_rows = rows_before(plan) > 0 ? ROWS_OUT_OF_STEP : 0;
    plan->packed_pieces = hc_ceil_div(plan->geometry.filters, kernels->panel_width);
    plan->packed_size = hc_product(packed_row(plan, plan->geometry.filters),
                                   (int64_t)self->points * patch.nz * self->patch_rows);
    plan->scratch_size = hc_max64(kernels->winograd_1d_scratch(self),
                                  packed_row(plan, kernels->panel_width) * patch.nz * patch.ny);
    return true;
}

static void transform_slice(const hc_pass_plan *plan, int point, const float *from,
                            int64_t row_size, float *to) {
    const hc_winograd_1d *self = plan->state;
    hc_axis axis = plan->geometry.axis[HC_Y];
    for (int row = 0; row < self->patch_rows; row++, to += row_size) {
        memset(to, 0, (size_t)row_size * sizeof *to);
        for (int tap = 0; tap < self->taps; tap++) {
            int y = (row / axis.stretch * self->taps + tap) * axis.stretch + row % axis.stretch;
            if (y < axis.patch)
                plan->resources.kernels->add_scaled(row_size, self->weight[point][tap],
                                                    from + y * row_size, to);
        }
    }
}

// A panel is packed as for gather, and then transformed for each point.
static void pack(const hc_pass_plan *plan, const float *weights, int panel, float *packed,
                 float *scratch) {
    const hc_winograd_1d *self = plan->state;
    hc_shape patch = hc_patch_shape(&plan->geometry);
    int width = plan->resources.kernels->convolution.panel_width;
    int64_t row_size = packed_row(plan, hc_min(width, plan->geometry.filters - panel * width));
    memset(scratch, 0, (size_t)(row_size * patch.nz * patch.ny) * sizeof *scratch);
    hc_pack_panel(plan, weights, panel, 1, scratch);
    packed += packed_row(plan, panel * width) * self->points * patch.nz * self->patch_rows;
    for (int point = 0; point < self->points; point++)
        for (int z = 0; z < patch.nz; z++, packed += row_size * self->patch_rows)
            transform_slice(plan, point, scratch + row_size * z * patch.ny, row_size, packed);
}

static void run_tile(const hc_pass_plan *plan, const hc_conv_job *job, const hc_conv_tile *tile) {
    hc_field source = tile->source;
    hc_slice_box result = tile->result;
    source.origin -= source.stride_y * rows_before(plan) * plan->geometry.axis[HC_Y].stretch;
    result.y += rows_before(plan);
    plan->resources.kernels->convolution.winograd_1d(
        plan->state, hc_array_at(&plan->packed, job->weight_set), source, job->scale, result,
        job->overwrites, hc_scratch_of(plan, tile->thread));
}

const hc_conv_method hc_winograd_1d_method = {
    "1D Winograd", applies, cost, set_up, pack, run_tile, .overwrites_tiles = true};
