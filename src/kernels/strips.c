// The matrices of Toom and Cook's construction, and the transform of the weights.
#include "kernels/kernels.h"

#include <math.h>
#include <string.h>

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

static void fill_matrices(hc_strips *plan) {
    int finite = plan->points - 1;
    for (int point = 0; point < finite; point++) {
        double value = vanishing_polynomial(finite, point, plan->input[point]);
        for (int tap = 0; tap < plan->taps; tap++)
            plan->weight[point][tap] = (float)(pow(FINITE_POINTS[point], tap) / value);
        for (int row = 0; row < HC_STRIP_ROWS; row++)
            plan->output[row][point] = (float)pow(FINITE_POINTS[point], row);
    }
    vanishing_polynomial(finite, finite, plan->input[finite]);
    plan->weight[finite][plan->taps - 1] = plan->output[HC_STRIP_ROWS - 1][finite] = 1;
}

static int products_for(int length, int taps) {
    return hc_ceil_div(length, taps) * (taps + HC_STRIP_ROWS - 1);
}

bool hc_plan_strips(const hc_geometry *geometry, hc_strips *plan) {
    *plan = (hc_strips){hc_reverse_geometry(geometry)};
    const hc_axis *axis = plan->window.axis;
    int length = hc_ceil_div(axis[HC_Y].patch, axis[HC_Y].stretch);
    plan->taps = products_for(length, 3) <= products_for(length, 4) ? 3 : 4;
    plan->groups = hc_ceil_div(length, plan->taps);
    plan->points = plan->taps + HC_STRIP_ROWS - 1;
    fill_matrices(plan);
    // Each point's sum must be long enough to repay storing it, and be shared by enough features to
    // repay transforming the input.
    int64_t terms = (int64_t)axis[HC_Z].patch * hc_strip_window_rows(plan) * axis[HC_X].patch *
                    plan->window.post_features;
    return axis[HC_Z].shrink * axis[HC_Y].shrink * axis[HC_X].shrink == 1 && length >= 3 &&
           terms >= 16 && plan->window.pre_features >= 16;
}

// Transformed weights are packed ones, with a window for each point in place of the one.
int64_t hc_strip_weights_size(const hc_kernels *kernels, const hc_strips *plan) {
    int64_t row = hc_packed_window_size(kernels, &plan->window) / plan->window.axis[HC_Y].patch;
    return hc_product(row, (int64_t)plan->points * hc_strip_window_rows(plan));
}

static float *transform_slice(const hc_kernels *kernels, const hc_strips *plan, int point,
                              const float *packed, int64_t row_size, float *to) {
    hc_axis axis = plan->window.axis[HC_Y];
    for (int row = 0; row < hc_strip_window_rows(plan); row++, to += row_size) {
        memset(to, 0, (size_t)row_size * sizeof *to);
        for (int tap = 0; tap < plan->taps; tap++) {
            int y = (row / axis.stretch * plan->taps + tap) * axis.stretch + row % axis.stretch;
            if (y < axis.patch)
                kernels->add_scaled(row_size, plan->weight[point][tap], packed + y * row_size, to);
        }
    }
    return to;
}

void hc_transform_for_strips(const hc_kernels *kernels, const hc_strips *plan, const float *packed,
                             float *transformed) {
    hc_shape window = hc_patch_shape(&plan->window);
    for (int first = 0; first < plan->window.pre_features; first += kernels->panel_width) {
        int features = hc_min(kernels->panel_width, plan->window.pre_features - first);
        int64_t row_size =
            (int64_t)window.nx * window.nf * hc_ceil_div(features, kernels->lanes) * kernels->lanes;
        for (int point = 0; point < plan->points; point++)
            for (int z = 0; z < window.nz; z++)
                transformed = transform_slice(
                    kernels, plan, point, packed + row_size * z * window.ny, row_size, transformed);
        packed += row_size * window.nz * window.ny;
    }
}
