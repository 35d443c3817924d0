// Direct sums, for any geometry: each value of the result gathers its patch of the source.
#include "convolution/method.h"

static bool applies(const hc_pass_plan *plan) {
    return plan->problem->kind == HC_CONV_DICTIONARY && plan->pass != HC_BACKWARD_WEIGHTS;
}

// Where the filters would leave most of a vector empty, a few neighbouring pixels count as one,
// whose wider patch holds zeros where a pixel does not reach. The zeros change no sum, but an
// infinite input makes NaN of all those pixels.
static int pixels_in_a_vector(const hc_pass_plan *plan) {
    hc_shape cell = hc_cell_shape(&plan->geometry);
    hc_axis axis = plan->geometry.axis[HC_X];
    if (hc_has_pixels(cell) || axis.patch <= axis.stretch)
        return 1;
    int pixels = hc_max(1, plan->resources.kernels->lanes / cell.nf);
    while (plan->result->own.shape.nx % pixels != 0)
        pixels--;
    return pixels;
}

static hc_geometry widened(const hc_pass_plan *plan) {
    hc_geometry geometry = plan->geometry;
    int pixels = plan->traits.column_multiple;
    geometry.axis[HC_X].patch += (pixels - 1) * geometry.axis[HC_X].stretch;
    geometry.axis[HC_X].stretch *= pixels;
    geometry.filters *= pixels;
    return geometry;
}

static bool set_up(hc_pass_plan *plan) {
    const hc_kernels *kernels = plan->resources.kernels;
    plan->traits.column_multiple = pixels_in_a_vector(plan);
    hc_geometry geometry = widened(plan);
    hc_shape cell = hc_cell_shape(&geometry);
    cell.nf = hc_ceil_div(cell.nf, kernels->convolution.panel_width);
    plan->packed_pieces = (int)hc_element_size(cell);
    geometry.filters = hc_round_up(geometry.filters, kernels->lanes);
    plan->packed_size = hc_weight_count(&geometry);
    return true;
}

static void pack(const hc_pass_plan *plan, const float *weights, int piece, float *packed,
                 float *scratch) {
    (void)scratch;
    int width = plan->resources.kernels->convolution.panel_width,
        panels = hc_ceil_div(plan->geometry.filters, width);
    packed += piece / panels * (plan->packed_size / (plan->packed_pieces / panels)) +
              hc_element_size(hc_patch_shape(&plan->geometry)) * width * (piece % panels);
    hc_pack_panel(plan, weights, piece, plan->traits.column_multiple, packed);
}

static void run_tile(const hc_pass_plan *plan, const hc_conv_job *job, const hc_conv_tile *tile) {
    const hc_kernels *kernels = plan->resources.kernels;
    hc_geometry geometry = widened(plan);
    hc_slice_box out = tile->result;
    out.x /= plan->traits.column_multiple;
    out.nx /= plan->traits.column_multiple;
    kernels->convolution.gather(&geometry, hc_array_at(&plan->packed, job->weight_set),
                                tile->source, job->scale, out);
}

const hc_conv_method hc_gather_method = {"gather", applies, hc_direct_cost, set_up, pack, run_tile};
