#include "connections/funnel.h"

#include "column/step/threads.h"
#include "convolution/product.h"
#include "mpi/block_sum.h"
#include "mpi/view.h"

// A block has so many values, or so many for each batch element, which keeps the terms small beside
// the weights. Threads share out the result in whole cache lines.
enum { BLOCK_VALUES = 1024, VALUES_AN_ELEMENT = 8, BLOCK_WIDTH = 16, LINE = 16 };

struct hc_funnel {
    const hc_conn *conn;
    hc_grid slice; // as a grid by itself
    // The rows of the sum are the slice's batch elements, so the ranks in one block divide those.
    hc_block_sum_shape shape;
    hc_block_sum *sum;
    // The weights are seen as a layer like the pre layer, with an element for each arbor. Shared
    // ones are whole on every rank, and need no view.
    hc_view *activity_view, *weight_view;
    hc_tensor activity, weights;
    int64_t version; // of the weights in view
    int arbor;
};

static hc_grid slice_of(hc_grid grid) {
    grid.all = grid.slice;
    grid.size.b = 1;
    grid.at.b = 0;
    return grid;
}

static hc_box blocks_at(const void *context, hc_place place) {
    const hc_funnel *self = context;
    hc_box box = hc_blocks_of_rank(&self->shape, &self->slice, place);
    box.shape.nb = INT32_MAX; // all that there are
    return box;
}

static hc_tensor held_weights(const hc_conn *conn) {
    hc_shape shape =
        conn->weights->per_neuron ? conn->pre->subdomain.shape : conn->pre->domain.shape;
    shape.nb = conn->arbors;
    shape.nf *= conn->post->domain.shape.nf;
    return hc_tensor_layout(shape, (hc_point){.x = 0});
}

static hc_view *view_of_blocks(hc_funnel *self, hc_tensor held) {
    hc_domain domain = self->shape.domain;
    domain.shape.nb = held.shape.nb;
    domain.shape.nf = held.shape.nf;
    return hc_view_create(&self->conn->object.column->pool, &self->slice, domain, &held, blocks_at,
                          self);
}

hc_funnel *hc_funnel_create(const hc_conn *conn) {
    hc_column *column = conn->object.column;
    hc_domain pre = conn->pre->domain;
    int features = conn->post->domain.shape.nf;
    if ((int64_t)pre.shape.nf * features > INT32_MAX) {
        hc_error_set("%d x %d weights at each pixel are too many", pre.shape.nf, features);
        return NULL;
    }
    hc_funnel *self = hc_pool_alloc(&column->pool, 1, sizeof *self);
    if (!self)
        return NULL;
    int64_t values = hc_max64(BLOCK_VALUES, (int64_t)VALUES_AN_ELEMENT * pre.shape.nb);
    pre.shape.nb = 1;
    hc_shape block = hc_choose_block(pre.shape, (hc_point){.z = 1, .y = 1, .x = BLOCK_WIDTH},
                                     values / pre.shape.nf);
    *self = (hc_funnel){conn,
                        slice_of(column->grid),
                        {pre, block, conn->pre->subdomain.shape.nb, features, 1},
                        .version = -1};
    self->sum = hc_block_sum_create(&column->pool, &self->slice, self->shape);
    self->activity_view =
        view_of_blocks(self, hc_tensor_layout(conn->pre->subdomain.shape, conn->pre->halo));
    if (conn->weights->per_neuron &&
        !(self->weight_view = view_of_blocks(self, held_weights(conn))))
        return NULL;
    return self->sum && self->activity_view ? self : NULL;
}

static void multiply_block(const hc_funnel *self, const hc_term *term, hc_span columns) {
    const hc_layer *pre = self->conn->pre;
    hc_shape block = term->block.shape;
    int64_t width = self->shape.width;
    hc_slice_box result = {term->sums + columns.first, width,
                           .ny = term->filters.end - term->filters.first,
                           .nx = columns.end - columns.first};
    for (int b = 0; self->arbor == 0 && b < result.ny; b++)
        memset(result.values + b * width, 0, (size_t)result.nx * sizeof(float));
    // Rows are taken together where they lie together on every layout.
    int rows = block.nx == pre->domain.shape.nx && pre->halo.x == 0 ? block.ny : 1;
    for (int64_t row = 0; row < (int64_t)block.nz * block.ny; row += rows) {
        hc_point at = hc_start_of_row(term->block, row);
        hc_point in_view = hc_point_minus(at, hc_view_box(self->activity_view).origin);
        const float *weights =
            hc_read_at(&self->weights, self->arbor, self->weight_view ? in_view : at);
        hc_multiply(pre->object.column->kernels, pre->domain.shape.nb,
                    (hc_matrix){hc_read_at(&self->activity, term->filters.first, in_view),
                                self->activity.stride_b},
                    (hc_matrix){weights + columns.first, width},
                    rows * block.nx * pre->domain.shape.nf, 1, result);
    }
}

static int lines_of(const hc_funnel *self) {
    return hc_ceil_div((int)self->shape.width, LINE);
}

static void multiply_lines(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    const hc_funnel *self = context;
    int count;
    const hc_term *terms = hc_block_sum_terms(self->sum, &count);
    while (first < end) {
        hc_span lines;
        int64_t term = hc_take_run(&first, end, lines_of(self), &lines);
        multiply_block(
            self, terms + term,
            (hc_span){lines.first * LINE, hc_min((int)self->shape.width, lines.end * LINE)});
    }
}

static void view_weights(hc_funnel *self) {
    const hc_weights *weights = self->conn->weights;
    hc_tensor held = held_weights(self->conn);
    held.origin = hc_array_at(&weights->values, 0);
    if (self->version != weights->version)
        self->weights = self->weight_view ? hc_view_fill(self->weight_view, &held) : held;
    self->version = weights->version;
}

void hc_funnel_deliver(hc_funnel *self, float *result) {
    const hc_conn *conn = self->conn;
    const hc_column *column = conn->object.column;
    int terms;
    hc_block_sum_terms(self->sum, &terms);
    view_weights(self);
    for (self->arbor = 0; self->arbor < conn->arbors; self->arbor++) {
        self->activity = hc_view_fill(self->activity_view,
                                      hc_published(conn->pre, conn->delay_steps[self->arbor]));
        hc_parallel_for(column, (int64_t)terms * lines_of(self), multiply_lines, self);
    }
    hc_block_sum_start(self->sum, hc_team_of(column));
    hc_block_sum_finish_whole(self->sum, hc_team_of(column), result);
}
