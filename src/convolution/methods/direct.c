// A layer's forward and backward-data passes by direct sums, for any geometry.
//
// Backward-data goes by phases: the pixels that are alike modulo the stride gather from the same
// taps, so no zero is multiplied. Each tap belongs to one phase, and the packed weights are
// [panel][phase][tap][feature of the source][feature of the result].
#include "convolution/method.h"

// Pixels of one phase: in one call of the kernel, and enough to repay fetching a panel.
enum { LISTED_PIXELS = 8 * HC_PANEL_ROWS, FEWEST_PIXELS = 2 * HC_PANEL_ROWS };

// Along one axis. `before` counts the taps of the earlier phases.
typedef struct {
    int count, first, step, before;
} phase_taps;

static bool applies(const hc_pass_plan *plan) {
    return plan->problem->kind == HC_CONV_LAYER && plan->pass != HC_BACKWARD_WEIGHTS &&
           hc_pool_places(plan->problem) == 1;
}

static double cost(const hc_pass_plan *plan) {
    return hc_panel_cycles(plan, plan->result->whole.nf);
}

static int phases_along(const hc_pass_plan *plan, int axis) {
    return plan->pass == HC_FORWARD ? 1 : plan->geometry.axis[axis].stretch;
}

static int phase_of_tap(const hc_pass_plan *plan, int axis, int tap) {
    return hc_floor_mod(tap * plan->problem->dilation.at[axis] - plan->geometry.axis[axis].pad,
                        phases_along(plan, axis));
}

static phase_taps taps_along(const hc_pass_plan *plan, int axis, int pixel) {
    phase_taps taps = {0};
    for (int tap = 0; tap < plan->geometry.axis[axis].patch; tap++) {
        int order = phase_of_tap(plan, axis, tap) - pixel % phases_along(plan, axis);
        taps.before += order < 0;
        if (order == 0 && taps.count++ == 0)
            taps.first = tap;
        else if (order == 0 && taps.count == 2)
            taps.step = tap - taps.first;
    }
    return taps;
}

// Finds the taps of a pixel's phase, and returns where the first of them is packed.
static int64_t find_taps(const hc_pass_plan *plan, hc_point pixel, phase_taps *taps) {
    int64_t index = 0, count = 1;
    for (int a = 0; a < HC_AXES; a++) {
        taps[a] = taps_along(plan, a, pixel.at[a]);
        index = index * plan->geometry.axis[a].patch + count * taps[a].before;
        count *= taps[a].count;
    }
    return index;
}

// A tile lies in one slice, and so needs slices that are large enough.
static void describe(hc_pass_plan *plan) {
    hc_shape whole = plan->result->whole;
    int rows = hc_ceil_div(FEWEST_PIXELS, hc_ceil_div(whole.nx, phases_along(plan, HC_X)));
    plan->traits.wanted_rows = rows * phases_along(plan, HC_Y);
    plan->traits.is_tiled = plan->traits.wanted_rows <= whole.ny;
}

static int64_t panel_depth(const hc_pass_plan *plan) {
    return hc_weight_count(&plan->geometry) / plan->result->whole.nf;
}

static bool set_up(hc_pass_plan *plan) {
    int features = plan->result->whole.nf;
    plan->packed_pieces = hc_panel_count(plan, features);
    plan->packed_size = panel_depth(plan) * hc_in_whole_vectors(plan, features);
    plan->scratch_size = 2 * panel_depth(plan); // of offsets
    return true;
}

static void pack(const hc_pass_plan *plan, const float *weights, int panel, float *packed,
                 float *scratch) {
    (void)scratch;
    hc_span features = hc_panel_features(plan, plan->result->whole.nf, panel);
    hc_shape patch = hc_patch_shape(&plan->geometry);
    int count = features.end - features.first, filters = plan->geometry.filters;
    int64_t width = hc_in_whole_vectors(plan, count), size = hc_element_size(patch);
    packed += features.first * panel_depth(plan);
    if (plan->pass == HC_FORWARD) {
        hc_pack_matrix(weights + features.first * size, size, 1, count, (int)size, packed, width);
        return;
    }
    for (int64_t tap = 0; tap < size / patch.nf; tap++) {
        hc_point at = hc_point_at(patch, tap), phase;
        phase_taps taps[HC_AXES];
        for (int a = 0; a < HC_AXES; a++)
            phase.at[a] = phase_of_tap(plan, a, at.at[a]);
        int64_t first = find_taps(plan, phase, taps), index = 0;
        for (int a = 0; a < HC_AXES; a++)
            index = index * taps[a].count + (at.at[a] - taps[a].first) / hc_max(1, taps[a].step);
        hc_pack_matrix(weights + tap * patch.nf + features.first, 1, size, count, filters,
                       packed + (first + index) * filters * width, width);
    }
}

// Some rows of a job, for some panels.
typedef struct {
    const hc_pass_plan *plan;
    const hc_conv_job *job;
    const hc_operand *result;
    hc_span panels;
    int64_t *offsets;

    // The phase whose pixels are being listed.
    hc_point first_pixel;
    int64_t first_tap;
    hc_panel_product product;
    int64_t starts[LISTED_PIXELS], places[LISTED_PIXELS];
} gathering;

// The pixel of the source that a tap of its phase joins to a pixel of the result.
static int source_along(const hc_pass_plan *plan, int axis, int pixel, int tap) {
    hc_axis along = plan->geometry.axis[axis];
    int shift = tap * plan->problem->dilation.at[axis] - along.pad;
    return plan->pass == HC_FORWARD ? pixel * along.stretch + shift
                                    : (pixel - shift) / along.stretch;
}

// Offsets lead from the first pixel of the source's box to where `pixel` reads.
static void begin_phase(gathering *work, hc_point pixel) {
    const hc_operand *source = hc_source_of(work->job);
    phase_taps taps[HC_AXES];
    work->first_pixel = pixel;
    work->first_tap = find_taps(work->plan, pixel, taps);
    hc_shape counts = {1, .extent = {taps[HC_Z].count, taps[HC_Y].count, taps[HC_X].count}, 1};
    int64_t *offset = work->offsets;
    for (int64_t i = 0, count = hc_element_size(counts); i < count; i++) {
        hc_point at = hc_point_at(counts, i);
        for (int a = 0; a < HC_AXES; a++)
            at.at[a] =
                source_along(work->plan, a, pixel.at[a], taps[a].first + at.at[a] * taps[a].step);
        int64_t first = hc_operand_offset(source, source->box.first_element, at);
        for (int f = 0, features = work->plan->source->whole.nf; f < features; f++)
            *offset++ = first + f;
    }
    work->product.depth = offset - work->offsets;
}

static void multiply_listed(gathering *work) {
    const hc_pass_plan *plan = work->plan;
    hc_panel_product *product = &work->product;
    for (int panel = work->panels.first; product->rows > 0 && panel < work->panels.end; panel++) {
        hc_span features = hc_panel_features(plan, plan->result->whole.nf, panel);
        product->width = features.end - features.first;
        product->panel =
            hc_array_at(&plan->packed, work->job->weight_set) + features.first * panel_depth(plan) +
            work->first_tap * plan->source->whole.nf * hc_in_whole_vectors(plan, product->width);
        product->bias = work->job->bias ? work->job->bias + features.first : NULL;
        product->results = hc_array_at(&work->result->values, 0) + features.first;
        plan->resources.kernels->conv_layer.multiply_panel(product);
    }
    product->rows = 0;
}

// Lists the pixels of the phase in one row, from `at` up to `end`.
static void list_row(gathering *work, int element, hc_point at, int end) {
    const hc_pass_plan *plan = work->plan;
    const hc_operand *source = hc_source_of(work->job);
    hc_point moved = hc_point_minus(at, work->first_pixel);
    for (int a = 0; a < HC_AXES; a++)
        moved.at[a] = plan->pass == HC_FORWARD ? moved.at[a] * plan->geometry.axis[a].stretch
                                               : moved.at[a] / plan->geometry.axis[a].stretch;
    int64_t start = hc_tensor_offset(&source->values, element - source->box.first_element, moved.z,
                                     moved.y, moved.x);
    int64_t place = hc_operand_offset(work->result, element, at), step = phases_along(plan, HC_X);
    int64_t start_step = plan->geometry.axis[HC_X].stretch / step * plan->source->whole.nf;
    int64_t place_step = step * plan->result->whole.nf;
    for (int64_t x = at.x; x < end; x += step, start += start_step, place += place_step) {
        work->starts[work->product.rows] = start;
        work->places[work->product.rows] = place;
        if (++work->product.rows == LISTED_PIXELS)
            multiply_listed(work);
    }
}

// The rows of the box that are in the phase of `pixel`.
static void gather_phase(gathering *work, hc_box box, int64_t first, int64_t end, hc_point pixel) {
    int step_z = phases_along(work->plan, HC_Z), step_y = phases_along(work->plan, HC_Y);
    bool has_begun = false;
    while (first < end) {
        hc_box rows = hc_take_rows(box, &first, end);
        hc_point at = {.z = rows.origin.z, .x = pixel.x};
        at.y = rows.origin.y + hc_floor_mod(pixel.y - rows.origin.y, step_y);
        for (; (at.z - pixel.z) % step_z == 0 && at.y < rows.origin.y + rows.shape.ny;
             at.y += step_y, has_begun = true) {
            if (!has_begun)
                begin_phase(work, at);
            list_row(work, rows.first_element, at, box.origin.x + box.shape.nx);
        }
    }
    multiply_listed(work);
}

static void gather_rows(const hc_pass_plan *plan, const hc_conv_job *job, const hc_operand *result,
                        hc_box box, int64_t first, int64_t end, hc_span panels, int thread) {
    gathering work;
    work.plan = plan;
    work.job = job;
    work.result = result;
    work.panels = panels;
    work.offsets = (int64_t *)hc_scratch_of(plan, thread);
    work.product = (hc_panel_product){hc_tensor_read(&hc_source_of(job)->values),
                                      work.starts,
                                      work.offsets,
                                      .scale = job->scale,
                                      .overwrites = job->overwrites,
                                      .places = work.places};
    hc_shape phases = {.nb = 1, .nf = 1};
    for (int a = 0; a < HC_AXES; a++)
        phases.extent[a] = hc_min(box.shape.extent[a], phases_along(plan, a));
    for (int64_t phase = 0; phase < hc_element_size(phases); phase++) {
        hc_point pixel = hc_point_at(phases, phase);
        for (int a = 0; a < HC_AXES; a++)
            pixel.at[a] += box.origin.at[a];
        gather_phase(&work, box, first, end, pixel);
    }
}

static void run_tile(const hc_pass_plan *plan, const hc_conv_job *job, const hc_conv_tile *tile) {
    hc_slice_box out = tile->result;
    hc_shape shape = {1, .extent = {1, out.ny, out.nx}, plan->result->whole.nf};
    hc_operand result = {{shape, .stride_y = out.stride_y, .origin = out.values},
                         {tile->element, {.z = out.z, .y = out.y, .x = out.x}, shape}};
    gather_rows(plan, job, &result, result.box, 0, out.ny, (hc_span){0, plan->packed_pieces},
                tile->thread);
}

// A piece of work is a group of rows, which may span slices and batch elements, for a part of the
// panels.
typedef struct {
    int64_t rows, group;
    int parts;
} division;

static void gather_pieces(void *context, int64_t first, int64_t end, int thread) {
    const hc_conv_task *task = context;
    const division *work = task->details;
    for (int64_t piece = first; piece < end; piece++) {
        int part = (int)(piece % work->parts), panels = task->plan->packed_pieces;
        int64_t row = piece / work->parts * work->group;
        int64_t end_row = hc_min64(work->rows, row + work->group);
        gather_rows(task->plan, task->job, hc_result_of(task->job), task->job->box, row, end_row,
                    (hc_span){panels * part / work->parts, panels * (part + 1) / work->parts},
                    thread);
        if (work->parts == 1)
            hc_finish_rows(context, row, end_row, thread);
    }
}

static void run(const hc_pass_plan *plan, const hc_conv_job *job) {
    enum { PIECES_A_THREAD = 4, PIECE_VALUES = 1 << 14 };
    hc_shape shape = job->box.shape;
    division work = {(int64_t)shape.nb * shape.nz * shape.ny};
    work.group = hc_max(1, LISTED_PIXELS / hc_ceil_div(shape.nx, phases_along(plan, HC_X)));
    work.group =
        hc_max64(work.group, PIECE_VALUES / shape.nx / shape.nf / phases_along(plan, HC_Y));
    work.group *= phases_along(plan, HC_Y);
    if (work.group > shape.ny)
        work.group *= phases_along(plan, HC_Z);
    int64_t groups = hc_ceil_div64(work.rows, work.group);
    int64_t wanted = (int64_t)PIECES_A_THREAD * plan->resources.team.threads;
    work.parts = (int)hc_min64(plan->packed_pieces, hc_ceil_div64(wanted, groups));
    hc_share_task((hc_conv_task){plan, job, &work}, groups * work.parts, true, gather_pieces);
    if (work.parts > 1 && job->epilogue)
        hc_share_task((hc_conv_task){plan, job}, work.rows, false, hc_finish_rows);
}

const hc_conv_method hc_direct_method = {"direct",
                                         applies,
                                         cost,
                                         set_up,
                                         pack,
                                         run_tile,
                                         run,
                                         .overwrites_tiles = true,
                                         .describe = describe,
                                         .calls_epilogue = true};
