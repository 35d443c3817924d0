// The passes of an HC_CONV_MATRIX as products of matrices, in which a batch element is a row.
#include "convolution/method.h"
#include "convolution/product.h"

// Threads share out columns in whole cache lines, or batch elements if those make more pieces.
enum { LINE = 16, ELEMENTS_A_PIECE = 6 };
// Backward-weights takes so many values of the output at a time.
enum { OUTPUTS_AT_ONCE = 48 };

static bool applies(const hc_pass_plan *plan) {
    const hc_conv_problem *problem = plan->problem;
    bool is_from_a_pixel = !hc_has_pixels(problem->output.whole);
    return problem->kind == HC_CONV_MATRIX && (plan->pass == HC_BACKWARD_WEIGHTS ||
                                               (plan->pass == HC_BACKWARD_DATA && is_from_a_pixel));
}

// How many rows of a box of the input lie together, both in a tensor and in the matrix.
static int rows_in_a_run(const hc_pass_plan *plan, const hc_tensor *tensor, hc_shape box) {
    bool is_whole = box.nx == plan->problem->input.whole.nx &&
                    tensor->stride_y == (int64_t)box.nx * tensor->shape.nf;
    return is_whole ? box.ny : 1;
}

// The number of a pixel in memory order.
static int64_t index_of(hc_shape whole, hc_point at) {
    return ((int64_t)at.z * whole.ny + at.y) * whole.nx + at.x;
}

typedef struct {
    int rows, length; // of a run
    bool by_elements;
} product;

static void multiply_pieces(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    const hc_conv_task *task = context;
    const hc_conv_job *job = task->job;
    const product *work = task->details;
    const hc_conv_side *input = &task->plan->problem->input;
    hc_span elements = {0, job->box.shape.nb}, columns = {0, work->length};
    if (work->by_elements)
        elements = (hc_span){(int)first, (int)end};
    else
        columns = (hc_span){(int)first * LINE, (int)hc_min64(work->length, end * LINE)};
    int element = job->box.first_element + elements.first;
    const float *weights = hc_array_at(task->plan->problem->weights, job->weight_set) +
                           columns.first +
                           index_of(input->whole, input->own.origin) * input->whole.nf;
    for (int64_t row = 0; first < end && row < (int64_t)job->box.shape.nz * job->box.shape.ny;
         row += work->rows) {
        hc_point at = hc_start_of_row(job->box, row);
        hc_slice_box c = {hc_write_at(job->result, element, at) + columns.first,
                          job->result->stride_b, .ny = elements.end - elements.first,
                          .nx = columns.end - columns.first};
        for (int b = 0; job->overwrites && b < c.ny; b++)
            memset(c.values + b * c.stride_y, 0, (size_t)c.nx * sizeof *c.values);
        hc_multiply(task->plan->resources.kernels, input->whole.nb,
                    (hc_matrix){hc_array_at(job->output, element), job->output->stride_b},
                    (hc_matrix){weights + index_of(input->whole, at) * input->whole.nf,
                                hc_element_size(input->whole)},
                    job->output->shape.nf, job->scale, c);
    }
}

// Writes some values of the output as the rows of a matrix whose columns are batch elements.
static void transpose_outputs(const hc_pass_plan *plan, const hc_conv_job *job, hc_span values,
                              hc_span elements, float *to) {
    hc_shape whole = plan->problem->output.whole;
    for (int i = values.first; i < values.end; i++, to += HC_MOST_DEPTH) {
        const float *from =
            hc_operand_at(&job->y, elements.first, hc_point_at(whole, i / whole.nf)) + i % whole.nf;
        for (int b = 0; b < elements.end - elements.first; b++, from += job->y.values.stride_b)
            to[b] = job->counts ? (float)(*from != 0) : *from;
    }
}

static void correlate_values(const hc_pass_plan *plan, const hc_conv_job *job, hc_term term) {
    float outputs[OUTPUTS_AT_ONCE * HC_MOST_DEPTH];
    hc_shape block = term.block.shape;
    int rows = rows_in_a_run(plan, &job->x.values, block);
    int64_t length = (int64_t)block.nx * job->x.values.shape.nf,
            row_count = (int64_t)block.nz * block.ny;
    for (int b = term.block.first_element; b < hc_end_element(term.block); b += HC_MOST_DEPTH) {
        int depth = hc_min(HC_MOST_DEPTH, hc_end_element(term.block) - b);
        transpose_outputs(plan, job, term.filters, (hc_span){b, b + depth}, outputs);
        for (int64_t row = 0; row < row_count; row += rows)
            plan->resources.kernels->convolution.multiply(
                (hc_matrix){outputs, HC_MOST_DEPTH},
                (hc_matrix){hc_operand_at(&job->x, b, hc_start_of_row(term.block, row)),
                            job->x.values.stride_b},
                depth, job->scale,
                (hc_slice_box){term.sums + row * length, row_count * length,
                               .ny = term.filters.end - term.filters.first,
                               .nx = (int)(rows * length)});
    }
}

static void correlate_rows(const hc_pass_plan *plan, const hc_conv_job *job, const hc_term *term) {
    for (int first = term->filters.first; first < term->filters.end; first += OUTPUTS_AT_ONCE) {
        hc_span rows = {first, hc_min(term->filters.end, first + OUTPUTS_AT_ONCE)};
        correlate_values(plan, job, hc_rows_of_term(plan, job, term, rows));
    }
}

static void run(const hc_pass_plan *plan, const hc_conv_job *job) {
    if (job->pass == HC_BACKWARD_WEIGHTS) {
        hc_share_rows_of_terms(plan, job, correlate_rows);
        return;
    }
    hc_shape box = job->box.shape;
    product work = {rows_in_a_run(plan, job->result, box)};
    work.length = work.rows * box.nx * box.nf;
    int lines = hc_ceil_div(work.length, LINE);
    work.by_elements = box.nb / ELEMENTS_A_PIECE > lines;
    hc_share_task((hc_conv_task){plan, job, &work}, work.by_elements ? box.nb : lines, false,
                  multiply_pieces);
}

const hc_conv_method hc_matrix_method = {"matrix", applies, hc_direct_cost, .run = run};
