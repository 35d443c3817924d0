// A dictionary's products from a sparse source: each value that is not zero adds its weights.
#include "convolution/method.h"

// A row of the source is searched again for each tile that it reaches, so tiles should be tall.
enum { PATCHES_A_TILE = 4 };

static bool applies(const hc_pass_plan *plan) {
    return plan->problem->kind == HC_CONV_DICTIONARY && plan->pass != HC_BACKWARD_WEIGHTS;
}

// Scatter fills its vectors, but loads one of weights for every product, and pays for finding the
// values that are not zero and for adding each row of a patch to the result.
static double cost(const hc_pass_plan *plan) {
    hc_geometry geometry = hc_reverse_geometry(&plan->geometry);
    hc_shape patch = hc_patch_shape(&geometry);
    double vectors = (double)hc_element_size(patch) / plan->resources.kernels->lanes;
    double pixels = (double)hc_element_size(plan->source->whole) / geometry.filters;
    return pixels * (40 + 4.0 * patch.nz * patch.ny + 2 * vectors +
                     plan->source->density * geometry.filters * (4 + 1.5 * vectors));
}

// It reads the weights of each source value together: for backward-data the problem's own, and for
// forward a transposed copy.
static bool set_up(hc_pass_plan *plan) {
    int64_t rows = hc_reverse_axis(plan->geometry.axis[HC_Y]).patch;
    plan->traits.wanted_rows = (int)hc_min64(plan->result->whole.ny, PATCHES_A_TILE * rows);
    plan->packed_size = plan->pass == HC_FORWARD ? hc_weight_count(&plan->geometry) : 0;
    plan->packed_pieces = 1;
    return true;
}

// NOLINTNEXTLINE(readability-non-const-parameter): hc_conv_method sets the signature
static void pack(const hc_pass_plan *plan, const float *weights, int piece, float *packed,
                 float *scratch) {
    (void)piece, (void)scratch;
    hc_transpose_weights(&plan->geometry, weights, packed);
}

static void run_tile(const hc_pass_plan *plan, const hc_conv_job *job, const hc_conv_tile *tile) {
    hc_geometry geometry = hc_reverse_geometry(&plan->geometry);
    const hc_tensor *weights = plan->pass == HC_FORWARD ? &plan->packed : plan->problem->weights;
    plan->resources.kernels->convolution.scatter(&geometry, hc_array_at(weights, job->weight_set),
                                                 tile->source, job->scale, tile->result);
}

const hc_conv_method hc_scatter_method = {"scatter", applies, cost, set_up, pack, run_tile};
