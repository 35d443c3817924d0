// What several methods share: the cost of direct sums, packing, and views of a layer's tensors.
#include "convolution/method.h"

double hc_direct_products(const hc_pass_plan *plan) {
    return (double)hc_element_size(plan->problem->output.whole) *
           pow(plan->problem->pool, HC_AXES) *
           (double)hc_element_size(hc_patch_shape(&plan->problem->geometry));
}

// Gather wastes the lanes that the filters leave empty.
double hc_direct_cost(const hc_pass_plan *plan) {
    int filters = plan->geometry.filters;
    return 0.6 * hc_direct_products(plan) / filters *
           hc_ceil_div(filters, plan->resources.kernels->lanes);
}

// A few channels at a time, so that the lines being read and written stay in the first cache.
static void pack_tap(const float *from, int64_t filter_stride, int64_t channel_stride, int filters,
                     int channels, float *to, int64_t width) {
    enum { AT_ONCE = 16 };
    for (int first = 0; first < channels; first += AT_ONCE)
        for (int f = 0; f < filters; f++)
            for (int c = first; c < hc_min(channels, first + AT_ONCE); c++)
                to[c * width + f] = from[f * filter_stride + c * channel_stride];
}

void hc_pack_panel(const hc_pass_plan *plan, const float *weights, int piece, int pixels,
                   float *panel) {
    const hc_geometry *stored = &plan->problem->geometry;
    hc_shape cell = hc_cell_shape(&plan->geometry), patch = hc_patch_shape(&plan->geometry);
    int most = plan->resources.kernels->convolution.panel_width,
        panels = hc_ceil_div(cell.nf, most);
    int first = piece % panels * most, filters = hc_min(most, cell.nf - first);
    int64_t lanes = plan->resources.kernels->lanes;
    int64_t width = (filters + lanes - 1) / lanes * lanes, phase = piece / panels;
    int64_t size = hc_element_size(hc_patch_shape(stored)),
            step = plan->geometry.axis[HC_X].stretch;
    for (int64_t tap = 0; tap < hc_element_size(patch) / patch.nf; tap++) {
        for (int64_t pixel = 0; pixel < pixels; pixel++) {
            int64_t wide_tap = tap + (tap / patch.nx * (pixels - 1) + pixel) * step;
            float *to = panel + wide_tap * patch.nf * width + pixel * filters;
            if (plan->pass == HC_FORWARD)
                pack_tap(weights + (phase * cell.nf + first) * size + tap * patch.nf, size, 1,
                         filters, patch.nf, to, width);
            else
                pack_tap(weights + first +
                             hc_reverse_weight_at(stored, hc_point_at(cell, phase),
                                                  hc_point_at(patch, tap)),
                         1, size, filters, patch.nf, to, width);
        }
    }
}

bool hc_set_up_transposed(hc_pass_plan *plan) {
    if (plan->pass == HC_FORWARD)
        plan->packed_size = hc_weight_count(&plan->geometry);
    plan->packed_pieces = 1;
    return true;
}

void hc_pack_transposed(const hc_pass_plan *plan, const float *weights, int piece, float *packed,
                        float *scratch) {
    (void)piece, (void)scratch;
    hc_transpose_weights(&plan->geometry, weights, packed);
}

const float *hc_weights_by_source(const hc_pass_plan *plan, int set) {
    return hc_array_at(plan->pass == HC_FORWARD ? &plan->packed : plan->problem->weights, set);
}

void hc_bank_sums(int64_t count, float *sums, double *totals) {
    for (int64_t i = 0; i < count; i++) {
        totals[i] += sums[i];
        sums[i] = 0;
    }
}

hc_argmax hc_argmax_from(const hc_pass_plan *plan, int element, hc_point corner) {
    hc_shape own = plan->problem->output.own.shape;
    int64_t row = (int64_t)own.nx * own.nf, slice = (int64_t)element * own.nz + corner.z;
    return (hc_argmax){plan->traits.argmax + (slice * own.ny + corner.y) * row +
                           (int64_t)corner.x * own.nf,
                       row * own.ny, row};
}

hc_field hc_input_from(const hc_pass_plan *plan, const hc_tensor *input, int element,
                       hc_point corner) {
    for (int a = 0; a < HC_AXES; a++)
        corner.at[a] *= plan->problem->pool * plan->problem->geometry.axis[a].stretch;
    return hc_field_from(input, element, corner);
}

hc_pooled_gradient hc_gradient_in_box(const hc_pass_plan *plan, const hc_conv_job *job,
                                      int element) {
    return (hc_pooled_gradient){&plan->problem->geometry,
                                plan->problem->pool,
                                hc_extent_of(job->box.shape),
                                hc_field_from(job->output, element, job->box.origin),
                                job->scale,
                                hc_argmax_from(plan, element, job->box.origin)};
}
