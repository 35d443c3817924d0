// A layer's backward-weights pass by direct sums, for any geometry. It is the product of the
// forward pass with other roles: a row is a weight of the patch, the offsets are the pixels of a
// block, and the panel is their gradient.
#include "convolution/method.h"

// The pixels whose panel stays in the first cache, and the sums that stay in the second.
enum { CHUNK_PIXELS = 128, MOST_ROWS = 20 * HC_PANEL_ROWS, MOST_FILTERS = 64 };

// A piece of work is a part of the patch, for a group of the filters of a term.
typedef struct {
    int rows, parts, groups;
} division;

typedef struct {
    const hc_pass_plan *plan;
    const hc_conv_job *job;
    hc_span filters;
    float *panel;
    int64_t ahead;            // from the gradient of a chunk to that of a later one
    hc_panel_product product; // into sums that are [row][filter]
    int64_t starts[MOST_ROWS], places[MOST_ROWS], inputs[CHUNK_PIXELS], outputs[CHUNK_PIXELS];
} correlation;

static bool applies(const hc_pass_plan *plan) {
    return plan->problem->kind == HC_CONV_LAYER && plan->pass == HC_BACKWARD_WEIGHTS &&
           hc_pool_places(plan->problem) == 1;
}

static double cost(const hc_pass_plan *plan) {
    return hc_panel_cycles(plan, plan->geometry.filters);
}

static void describe(hc_pass_plan *plan) {
    plan->traits.filter_multiple = plan->resources.kernels->lanes;
}

static bool set_up(hc_pass_plan *plan) {
    plan->scratch_size = (int64_t)(MOST_ROWS + CHUNK_PIXELS) * MOST_FILTERS;
    return true;
}

static void multiply_chunk(correlation *work) {
    const hc_conv_layer_kernels *kernels = &work->plan->resources.kernels->conv_layer;
    hc_panel_product product = work->product;
    int filters = work->filters.end - work->filters.first;
    for (int i = 0; i < hc_panel_count(work->plan, filters); i++) {
        hc_span features = hc_panel_features(work->plan, filters, i);
        product.width = hc_in_whole_vectors(work->plan, features.end - features.first);
        product.results = work->product.results + features.first;
        const float *gradient =
            hc_tensor_read(&work->job->y.values) + work->filters.first + features.first;
        kernels->pack_panel(gradient, work->outputs, (int)product.depth, product.width,
                            work->panel);
        product.wanted = gradient + work->ahead;
        kernels->multiply_panel(&product);
    }
    work->product.depth = 0;
    work->product.overwrites = false;
}

static void list_row(correlation *work, int element, hc_point at, int count) {
    const hc_geometry *geometry = &work->plan->geometry;
    int64_t output = hc_operand_offset(&work->job->y, element, at);
    for (int a = 0; a < HC_AXES; a++)
        at.at[a] = hc_head(geometry->axis[a], at.at[a]);
    int64_t input = hc_operand_offset(&work->job->x, element, at);
    int64_t step = (int64_t)geometry->axis[HC_X].stretch * geometry->channels;
    for (int x = 0; x < count; x++, input += step, output += geometry->filters) {
        work->inputs[work->product.depth] = input;
        work->outputs[work->product.depth] = output;
        if (++work->product.depth == CHUNK_PIXELS)
            multiply_chunk(work);
    }
}

static void list_weights(correlation *work, int64_t first) {
    hc_shape patch = hc_patch_shape(&work->plan->geometry);
    hc_point dilation = work->plan->problem->dilation;
    for (int64_t next = first, end = first + work->product.rows, row = 0; next < end;) {
        hc_span channels;
        hc_point tap = hc_point_at(patch, hc_take_run(&next, end, patch.nf, &channels));
        int64_t start = hc_tensor_offset(&work->job->x.values, 0, tap.z * dilation.z,
                                         tap.y * dilation.y, tap.x * dilation.x);
        for (int c = channels.first; c < channels.end; c++, row++) {
            work->starts[row] = start + c;
            work->places[row] = row * MOST_FILTERS;
        }
    }
}

static void correlate_piece(const hc_conv_task *task, const hc_term *term, hc_span filters,
                            int64_t first_row, int thread) {
    int64_t size = hc_element_size(hc_patch_shape(&task->plan->geometry));
    int rows = (int)hc_min64(((const division *)task->details)->rows, size - first_row);
    float *sums = hc_scratch_of(task->plan, thread);
    correlation work;
    work.plan = task->plan;
    work.job = task->job;
    work.filters = filters;
    work.panel = sums + (int64_t)MOST_ROWS * MOST_FILTERS;
    work.product = (hc_panel_product){hc_tensor_read(&task->job->x.values),
                                      work.starts,
                                      work.inputs,
                                      rows,
                                      .panel = work.panel,
                                      .scale = task->job->scale,
                                      .overwrites = true,
                                      .results = sums,
                                      .places = work.places,
                                      .wanted_offsets = work.outputs};
    list_weights(&work, first_row);
    hc_box block = term->block;
    // With few weights, packing would wait for memory for longer than the products take.
    const hc_tensor *y = &task->job->y.values;
    work.ahead =
        block.shape.nz > 1 ? y->stride_z : hc_ceil_div(CHUNK_PIXELS, block.shape.nx) * y->stride_y;
    for (int b = block.first_element; b < hc_end_element(block); b++)
        for (int64_t row = 0; row < (int64_t)block.shape.nz * block.shape.ny; row++)
            list_row(&work, b, hc_start_of_row(block, row), block.shape.nx);
    if (work.product.depth > 0)
        multiply_chunk(&work);
    hc_pack_matrix(sums, MOST_FILTERS, 1, rows, filters.end - filters.first,
                   term->sums + (filters.first - term->filters.first) * size + first_row, size);
}

static void correlate_pieces(void *context, int64_t first, int64_t end, int thread) {
    const hc_conv_task *task = context;
    const division *work = task->details;
    for (int64_t piece = first; piece < end; piece++) {
        const hc_term *term = &task->job->terms[piece / work->parts / work->groups];
        int filter = term->filters.first + (int)(piece / work->parts % work->groups) * MOST_FILTERS;
        if (filter < term->filters.end)
            correlate_piece(task, term,
                            (hc_span){filter, hc_min(term->filters.end, filter + MOST_FILTERS)},
                            piece % work->parts * work->rows, thread);
    }
}

// Each part packs the gradient again, so there are more parts only where threads would be idle.
static void run(const hc_pass_plan *plan, const hc_conv_job *job) {
    int size = (int)hc_element_size(hc_patch_shape(&plan->geometry));
    division work = {.groups = hc_ceil_div(plan->geometry.filters, MOST_FILTERS)};
    int64_t groups = (int64_t)job->term_count * work.groups;
    int wanted = (int)hc_ceil_div64(4LL * plan->resources.team.threads, groups);
    int parts = hc_max(hc_ceil_div(size, MOST_ROWS), hc_min(wanted, size / HC_PANEL_ROWS));
    work.rows = hc_ceil_div(size, parts * HC_PANEL_ROWS) * HC_PANEL_ROWS;
    work.parts = hc_ceil_div(size, work.rows);
    hc_share_task((hc_conv_task){plan, job, &work}, groups * work.parts, true, correlate_pieces);
}

const hc_conv_method hc_direct_correlate_method = {
    "direct correlate", applies, cost, set_up, .run = run, .describe = describe};
