// What several methods share: the cost of direct sums, packing, and views of a layer's tensors.
#include "convolution/method.h"

double hc_direct_products(const hc_pass_plan *plan) {
    return (double)hc_element_size(plan->problem->output.whole) *
           (double)hc_element_size(hc_patch_shape(&plan->problem->geometry));
}

// Gather wastes the lanes that the filters leave empty.
double hc_direct_cost(const hc_pass_plan *plan) {
    int filters = plan->geometry.filters;
    return 0.6 * hc_direct_products(plan) / filters *
           hc_ceil_div(filters, plan->resources.kernels->lanes);
}

// A few rows at a time, so that the lines being read and written stay in the first cache.
void hc_pack_matrix(const float *from, int64_t column_stride, int64_t row_stride, int columns,
                    int rows, float *to, int64_t width) {
    enum { AT_ONCE = 8 };
    for (int first = 0; first < rows; first += AT_ONCE)
        for (int c = 0; c < columns; c++)
            for (int r = first; r < hc_min(rows, first + AT_ONCE); r++)
                to[r * width + c] = from[c * column_stride + r * row_stride];
}

void hc_pack_panel(const hc_pass_plan *plan, const float *weights, int piece, int pixels,
                   float *panel) {
    const hc_geometry *stored = &plan->problem->geometry;
    hc_shape cell = hc_cell_shape(&plan->geometry), patch = hc_patch_shape(&plan->geometry);
    int most = plan->resources.kernels->convolution.panel_width,
        panels = hc_ceil_div(cell.nf, most);
    int first = piece % panels * most, filters = hc_min(most, cell.nf - first);
    int64_t lanes = plan->resources.kernels->lanes;
    int64_t width = hc_round_up64(filters, lanes), phase = piece / panels;
    int64_t size = hc_element_size(hc_patch_shape(stored)),
            step = plan->geometry.axis[HC_X].stretch;
    for (int64_t tap = 0; tap < hc_pixel_count(patch); tap++) {
        for (int64_t pixel = 0; pixel < pixels; pixel++) {
            int64_t wide_tap = tap + (tap / patch.nx * (pixels - 1) + pixel) * step;
            float *to = panel + wide_tap * patch.nf * width + pixel * filters;
            if (plan->pass == HC_FORWARD)
                hc_pack_matrix(weights + (phase * cell.nf + first) * size + tap * patch.nf, size, 1,
                               filters, patch.nf, to, width);
            else
                hc_pack_matrix(weights + first +
                                   hc_reverse_weight_at(stored, hc_point_at(cell, phase),
                                                        hc_point_at(patch, tap)),
                               1, size, filters, patch.nf, to, width);
        }
    }
}

static int64_t row_size(const hc_pass_plan *plan, const hc_conv_job *job) {
    hc_shape patch = hc_patch_shape(&plan->problem->geometry);
    return hc_pixel_count(patch) * job->x.values.shape.nf;
}

hc_term hc_rows_of_term(const hc_pass_plan *plan, const hc_conv_job *job, const hc_term *term,
                        hc_span rows) {
    return (hc_term){term->block, rows,
                     term->sums + (rows.first - term->filters.first) * row_size(plan, job)};
}

// The rows of all terms are numbered on from one to the next.
static void add_to_rows(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    const hc_conv_task *task = context;
    for (const hc_term *term = task->job->terms; end > 0; term++) {
        int count = term->filters.end - term->filters.first;
        if (first < hc_min64(end, count)) {
            hc_span rows = {term->filters.first + (int)hc_max64(0, first),
                            term->filters.first + (int)hc_min64(end, count)};
            hc_term part = hc_rows_of_term(task->plan, task->job, term, rows);
            if (task->job->overwrites)
                memset(part.sums, 0,
                       sizeof(float) * (rows.end - rows.first) * row_size(task->plan, task->job));
            (*(hc_add_to_term *const *)task->details)(task->plan, task->job, &part);
        }
        first -= count;
        end -= count;
    }
}

void hc_share_rows_of_terms(const hc_pass_plan *plan, const hc_conv_job *job, hc_add_to_term *add) {
    int64_t rows = 0;
    for (int i = 0; i < job->term_count; i++)
        rows += job->terms[i].filters.end - job->terms[i].filters.first;
    hc_share_task((hc_conv_task){plan, job, (const void *)&add}, rows, false, add_to_rows);
}

double hc_peak_cycles(const hc_pass_plan *plan) {
    return hc_direct_products(plan) * hc_pool_places(plan->problem) /
           (2 * plan->resources.kernels->lanes);
}

double hc_panel_cycles(const hc_pass_plan *plan, int features) {
    return 1.15 * hc_peak_cycles(plan) * hc_in_whole_vectors(plan, features) / features;
}

int hc_panel_count(const hc_pass_plan *plan, int features) {
    const hc_kernels *kernels = plan->resources.kernels;
    int best = kernels->conv_layer.best_vectors, spare = kernels->conv_layer.most_vectors - best;
    return hc_max(1, hc_ceil_div(hc_ceil_div(features, kernels->lanes) - spare, best));
}

hc_span hc_panel_features(const hc_pass_plan *plan, int features, int panel) {
    int lanes = plan->resources.kernels->lanes, panels = hc_panel_count(plan, features);
    int64_t vectors = hc_ceil_div(features, lanes);
    return (hc_span){(int)(vectors * panel / panels) * lanes,
                     hc_min(features, (int)(vectors * (panel + 1) / panels) * lanes)};
}

hc_box hc_take_rows(hc_box box, int64_t *first, int64_t end) {
    hc_span rows;
    int64_t slice = hc_take_run(first, end, box.shape.ny, &rows);
    box.first_element += (int)(slice / box.shape.nz);
    box.origin = hc_start_of_row(box, slice % box.shape.nz * box.shape.ny + rows.first);
    box.shape.nb = box.shape.nz = 1;
    box.shape.ny = rows.end - rows.first;
    return box;
}

hc_box hc_box_around(hc_box a, hc_box b) {
    hc_box both = {hc_min(a.first_element, b.first_element), .shape = a.shape};
    both.shape.nb = hc_max(hc_end_element(a), hc_end_element(b)) - both.first_element;
    for (int i = 0; i < HC_AXES; i++) {
        both.origin.at[i] = hc_min(a.origin.at[i], b.origin.at[i]);
        both.shape.extent[i] =
            hc_max(a.origin.at[i] + a.shape.extent[i], b.origin.at[i] + b.shape.extent[i]) -
            both.origin.at[i];
    }
    return both;
}

hc_pooled_gradient hc_gradient_in_box(const hc_pass_plan *plan, const hc_conv_job *job, int element,
                                      hc_box box) {
    return (hc_pooled_gradient){&plan->geometry,
                                plan->problem->pool,
                                hc_extent_of(box.shape),
                                hc_operand_field(&job->y, element, box.origin),
                                hc_operand_field(&job->argmax, element, box.origin),
                                job->scale};
}
