// All passes of an HC_CONV_MATRIX as products of matrices, in which a batch element is a row.
#include "convolution/method.h"

#include <string.h>

// Threads share out columns in whole cache lines, or batch elements if those make more pieces.
enum { LINE = 16, ELEMENTS_A_PIECE = 6 };
// Backward-weights sums a block of the matrix at a time, for so many outputs and inputs.
enum { BLOCK_ROWS = 24, BLOCK_COLUMNS = 384, BLOCK_SIZE = BLOCK_ROWS * BLOCK_COLUMNS };

// The box on one side, as runs of values that lie together both in the tensor and in the matrix.
typedef struct {
    const hc_conv_side *side;
    const hc_tensor *tensor;
    hc_box box;
    int rows, length, count; // of a run, and the runs
} runs;

typedef struct {
    runs source, result;
    bool by_elements;
} product;

static bool is_one_pixel(const hc_conv_side *side) {
    return hc_element_size(side->whole) == side->whole.nf;
}

static runs runs_of(const hc_conv_side *side, const hc_tensor *tensor, hc_box box) {
    if (is_one_pixel(side))
        box = (hc_box){box.first_element, .shape = side->whole};
    int length = box.shape.nx * tensor->shape.nf;
    int rows = box.shape.nx == side->whole.nx && tensor->stride_y == length ? box.shape.ny : 1;
    return (runs){side, tensor, box, rows, rows * length, box.shape.nz * box.shape.ny / rows};
}

// Where a run starts: in the box's first batch element, and among the values of the whole side.
static float *values_of(const runs *all, int run) {
    return hc_field_from(all->tensor, all->box.first_element,
                         hc_start_of_row(all->box, (int64_t)run * all->rows))
        .origin;
}

static int64_t index_of(const runs *all, int run) {
    hc_point at = hc_start_of_row(all->box, (int64_t)run * all->rows);
    int64_t index = 0;
    for (int a = 0; a < HC_AXES; a++)
        index = index * all->side->whole.extent[a] + all->side->own.origin.at[a] + at.at[a];
    return index * all->tensor->shape.nf;
}

static bool applies(const hc_pass_plan *plan) {
    return plan->problem->kind == HC_CONV_MATRIX;
}

static bool set_up(hc_pass_plan *plan) {
    plan->traits.whole.shape =
        (is_one_pixel(plan->source) ? plan->result : plan->source)->own.shape;
    plan->scratch_size = BLOCK_SIZE + (int64_t)BLOCK_ROWS * plan->source->own.shape.nb;
    return hc_set_up_transposed(plan);
}

// With a batch too small to reuse the rows of b, fetching them is what takes time, and the
// hardware's prefetcher follows only a few at once.
static void multiply(const hc_conv_task *task, hc_matrix a, hc_matrix b, int depth,
                     hc_slice_box c) {
    int step = task->plan->source->whole.nb <= 2 ? HC_MOST_DEPTH / 4 : HC_MOST_DEPTH;
    for (; depth > 0; depth -= step, a.values += step, b.values += step * b.stride)
        task->plan->resources.kernels->convolution.multiply(a, b, hc_min(step, depth),
                                                            task->job->scale, c);
}

static void multiply_pieces(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    const hc_conv_task *task = context;
    const product *work = task->details;
    const runs *source = &work->source, *result = &work->result;
    hc_span elements = {0, task->job->box.shape.nb}, columns = {0, result->length};
    if (work->by_elements)
        elements = (hc_span){(int)first, (int)end};
    else
        columns = (hc_span){(int)first * LINE, (int)hc_min64(result->length, end * LINE)};
    int64_t width = hc_element_size(result->side->whole);
    const float *weights = hc_weights_by_source(task->plan, task->job->weight_set) + columns.first;
    for (int r = 0; first < end && r < result->count; r++) {
        hc_slice_box c = {values_of(result, r) + elements.first * result->tensor->stride_b +
                              columns.first,
                          result->tensor->stride_b, .ny = elements.end - elements.first,
                          .nx = columns.end - columns.first};
        for (int b = 0; task->job->overwrites && b < c.ny; b++)
            memset(c.values + b * c.stride_y, 0, (size_t)c.nx * sizeof *c.values);
        for (int s = 0; s < source->count; s++)
            multiply(
                task,
                (hc_matrix){values_of(source, s) + elements.first * source->tensor->stride_b,
                            source->tensor->stride_b},
                (hc_matrix){weights + index_of(source, s) * width + index_of(result, r), width},
                source->length, c);
    }
}

// Threads take values of the output, each of which owns a row of the sums.
static void correlate_values(void *context, int64_t first, int64_t end, int thread) {
    const hc_conv_task *task = context;
    const product *work = task->details;
    const runs *output = &work->source, *input = &work->result;
    float *block = hc_scratch_of(task->plan, thread), *transposed = block + BLOCK_SIZE;
    int elements = task->job->box.shape.nb;
    int64_t width =
        hc_element_size(input->side->whole) / input->side->whole.nf * input->tensor->shape.nf;
    while (first < end) {
        hc_span span;
        int run =
            (int)hc_take_run(&first, hc_min64(end, first + BLOCK_ROWS), output->length, &span);
        const float *values = values_of(output, run);
        for (int i = span.first, at = 0; i < span.end; i++) {
            for (int b = 0; b < elements; b++, at++) {
                float value = values[b * output->tensor->stride_b + i];
                transposed[at] = task->job->counts ? (float)(value != 0) : value;
            }
        }
        double *totals = task->job->totals + (index_of(output, run) + span.first) * width;
        for (int r = 0; r < input->count; r++) {
            for (int at = 0; at < input->length; at += BLOCK_COLUMNS) {
                hc_slice_box c = {block, BLOCK_COLUMNS, .ny = span.end - span.first,
                                  .nx = hc_min(BLOCK_COLUMNS, input->length - at)};
                multiply(task, (hc_matrix){transposed, elements},
                         (hc_matrix){values_of(input, r) + at, input->tensor->stride_b}, elements,
                         c);
                for (int64_t row = 0; row < c.ny; row++)
                    hc_bank_sums(c.nx, block + row * BLOCK_COLUMNS,
                                 totals + row * width + index_of(input, r) + at);
            }
        }
    }
}

static void run(const hc_pass_plan *plan, const hc_conv_job *job) {
    if (hc_shape_size(job->box.shape) == 0)
        return;
    bool learns = job->pass == HC_BACKWARD_WEIGHTS;
    product work = {
        runs_of(plan->source, job->pass == HC_FORWARD ? job->input : job->output, job->box),
        runs_of(plan->result, learns ? job->input : job->result, job->box)};
    int lines = hc_ceil_div(work.result.length, LINE), elements = job->box.shape.nb;
    work.by_elements = elements / ELEMENTS_A_PIECE > lines;
    hc_conv_task task = {plan, job, &work};
    if (learns)
        hc_share_task(task, (int64_t)work.source.count * work.source.length, false,
                      correlate_values);
    else
        hc_share_task(task, work.by_elements ? elements : lines, false, multiply_pieces);
}

const hc_conv_method hc_matrix_method = {"matrix",           applies,   hc_direct_cost, set_up,
                                         hc_pack_transposed, .run = run};
