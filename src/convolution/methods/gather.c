// Direct sums, for any geometry: each value of the result gathers its patch of the source.
#include "convolution/method.h"

#include <string.h>

// Of the rows that a thread has convolved and not yet pooled.
enum { UNPOOLED_VALUES = 1 << 15 };

static bool applies(const hc_pass_plan *plan) {
    return plan->problem->kind == HC_CONV_DICTIONARY
               ? plan->pass != HC_BACKWARD_WEIGHTS
               : plan->problem->kind == HC_CONV_LAYER && plan->pass == HC_FORWARD;
}

// Where the filters would leave most of a vector empty, a few neighbouring pixels count as one,
// whose wider patch holds zeros where a pixel does not reach. The zeros change no sum, but an
// infinite input makes NaN of all those pixels.
static int pixels_in_a_vector(const hc_pass_plan *plan) {
    hc_shape cell = hc_cell_shape(&plan->geometry);
    hc_axis axis = plan->geometry.axis[HC_X];
    if (plan->problem->kind == HC_CONV_LAYER || hc_element_size(cell) > cell.nf ||
        axis.patch <= axis.stretch)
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

static int rows_to_pool(const hc_pass_plan *plan) {
    hc_shape own = plan->result->own.shape;
    int pool = plan->problem->pool;
    return hc_max(1, hc_min(own.ny, UNPOOLED_VALUES / (pool * pool) / (own.nx * own.nf)));
}

// A thread's scratch has the maxima, then their places, then a slice before pooling.
static int64_t room_for_maxima(const hc_pass_plan *plan) {
    int64_t count =
        (int64_t)rows_to_pool(plan) * plan->result->own.shape.nx * plan->geometry.filters;
    return (count / HC_TENSOR_SLACK + 1) * HC_TENSOR_SLACK;
}

static bool set_up(hc_pass_plan *plan) {
    const hc_kernels *kernels = plan->resources.kernels;
    int pool = plan->problem->pool;
    plan->traits.column_multiple = pixels_in_a_vector(plan);
    hc_geometry geometry = widened(plan);
    hc_shape cell = hc_cell_shape(&geometry);
    cell.nf = hc_ceil_div(cell.nf, kernels->convolution.panel_width);
    plan->packed_pieces = (int)hc_element_size(cell);
    geometry.filters = hc_ceil_div(geometry.filters, kernels->lanes) * kernels->lanes;
    plan->packed_size = hc_weight_count(&geometry);
    plan->scratch_size = pool == 1 ? 0 : (2 + pool * pool) * room_for_maxima(plan);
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

// The output before pooling exists only a slice at a time.
static void pool_rows(const hc_pass_plan *plan, const hc_conv_job *job, const hc_conv_tile *tile,
                      hc_span rows) {
    const hc_kernels *kernels = plan->resources.kernels;
    hc_slice_box out = tile->result;
    int pool = plan->problem->pool, filters = plan->geometry.filters;
    int64_t length = (int64_t)out.nx * filters;
    float *maxima = hc_array_at(&plan->scratch, tile->thread),
          *places = maxima + room_for_maxima(plan);
    hc_slice_box slice = {places + room_for_maxima(plan),
                          length * pool,
                          out.z * pool,
                          (out.y + rows.first) * pool,
                          out.x * pool,
                          (rows.end - rows.first) * pool,
                          out.nx * pool};
    for (int depth = 0; depth < pool; depth++, slice.z++) {
        memset(slice.values, 0, (size_t)(slice.ny * slice.stride_y) * sizeof *slice.values);
        kernels->convolution.gather(&plan->geometry, hc_array_at(&plan->packed, job->weight_set),
                                    tile->source, 1, slice);
        kernels->convolution.max_pool(slice, filters, pool, depth, maxima, places);
    }
    for (int y = rows.first; y < rows.end; y++, maxima += length, places += length) {
        uint8_t *restrict argmax =
            hc_argmax_from(plan, tile->element, (hc_point){.z = out.z, .y = out.y + y, .x = out.x})
                .origin;
        kernels->add_scaled(length, job->scale, maxima, out.values + y * out.stride_y);
        for (int64_t i = 0; i < length; i++)
            argmax[i] = (uint8_t)(int)places[i];
    }
}

static void run_tile(const hc_pass_plan *plan, const hc_conv_job *job, const hc_conv_tile *tile) {
    const hc_kernels *kernels = plan->resources.kernels;
    hc_geometry geometry = widened(plan);
    hc_slice_box out = tile->result;
    out.x /= plan->traits.column_multiple;
    out.nx /= plan->traits.column_multiple;
    if (plan->problem->pool == 1)
        kernels->convolution.gather(&geometry, hc_array_at(&plan->packed, job->weight_set),
                                    tile->source, job->scale, out);
    for (int y = 0; plan->problem->pool > 1 && y < out.ny; y += rows_to_pool(plan))
        pool_rows(plan, job, tile, (hc_span){y, hc_min(out.ny, y + rows_to_pool(plan))});
    for (int y = 0; plan->problem->kind == HC_CONV_LAYER && y < out.ny; y++)
        for (int64_t x = 0; x < out.nx; x++)
            kernels->add_scaled(geometry.filters, job->scale, hc_tensor_read(plan->problem->bias),
                                out.values + y * out.stride_y + x * geometry.filters);
}

const hc_conv_method hc_gather_method = {"gather", applies, hc_direct_cost, set_up, pack, run_tile};
