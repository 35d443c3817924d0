// A large 3 x 3 x 3 convolution, by Winograd's method. Its bricks span several slices, which the
// engine's tiles do not, so the whole output is computed before it is delivered.
#include "column/step/threads.h"
#include "connections/trainable/convolution.h"

static int panel_count(const hc_convolution *self) {
    return hc_ceil_div(self->conn->weights->geometry.pre_features,
                       self->conn->object.column->kernels->lanes);
}

static hc_point size_before_pooling(const hc_convolution *self) {
    return hc_extent_of(
        hc_subdomain_of(&self->conn->object.column->grid, self->conn->pre->domain).shape);
}

// Otherwise each transformed weight would be used once, and storing it is all cost.
static bool stores_weights(const hc_convolution *self) {
    int elements =
        hc_subdomain_of(&self->conn->object.column->grid, self->conn->pre->domain).shape.nb;
    return elements * hc_brick_count(size_before_pooling(self)) > HC_MOST_BRICKS;
}

static bool allocate(hc_convolution *self, int64_t *scratch) {
    hc_column *column = self->conn->object.column;
    const hc_geometry *window = &self->conn->weights->geometry;
    hc_shape subdomain = hc_subdomain_of(&column->grid, self->conn->post->domain).shape;
    *scratch = column->kernels->winograd_scratch(window);
    hc_tensor *potential = hc_conn_take_potential(self->conn);
    self->output = potential ? potential : &self->own_output;
    return (potential ||
            hc_tensor_create(self->output, &column->pool, subdomain, (hc_point){.x = 0})) &&
           hc_form_allocate(self->conn->weights, &self->arranged, &column->pool,
                            stores_weights(self) ? hc_winograd_size(column->kernels, window) : 0);
}

static void transform_panels(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    hc_convolution *self = context;
    const hc_weights *weights = self->conn->weights;
    for (int panel = (int)first; panel < end; panel++)
        self->conn->object.column->kernels->winograd_weights(
            &weights->geometry, hc_weights_read(weights, 0), panel,
            hc_tensor_write(&self->arranged.arbors));
}

static void arrange_weights(hc_convolution *self) {
    if (stores_weights(self))
        hc_parallel_for_dynamic(self->conn->object.column, panel_count(self), 1, transform_panels,
                                self);
}

// A piece of work is a group of bricks of one batch element, for one part of the panels.
typedef struct {
    hc_convolution *self;
    hc_point size;
    int64_t groups;
    int parts;
} division;

static void convolve_pieces(void *context, int64_t first, int64_t end, int thread) {
    const division *work = context;
    hc_convolution *self = work->self;
    const hc_conn *conn = self->conn;
    bool is_stored = stores_weights(self);
    for (int64_t piece = first; piece < end; piece++) {
        int part = (int)(piece % work->parts), element = (int)(piece / work->parts / work->groups);
        int64_t brick = piece / work->parts % work->groups * HC_MOST_BRICKS;
        int64_t offset = element * self->output->stride_b;
        hc_cube_convolution job = {
            &conn->weights->geometry,
            self->pool,
            work->size,
            is_stored,
            is_stored ? hc_tensor_read(&self->arranged.arbors) : hc_weights_read(conn->weights, 0),
            hc_convolution_bias(self),
            hc_field_of(hc_published(conn->pre, conn->delay_steps[0]), element),
            hc_tensor_write(self->output) + offset,
            self->winners + offset};
        conn->object.column->kernels->winograd(
            &job, (hc_bricks){brick, hc_min64(brick + HC_MOST_BRICKS, hc_brick_count(work->size))},
            (hc_span){panel_count(self) * part / work->parts,
                      panel_count(self) * (part + 1) / work->parts},
            hc_array_at(&self->scratch, thread));
    }
}

// Each part transforms the input again, so there are parts only where threads would be idle.
static void prepare(hc_convolution *self) {
    const hc_column *column = self->conn->object.column;
    division work = {self, size_before_pooling(self)};
    work.groups = (hc_brick_count(work.size) + HC_MOST_BRICKS - 1) / HC_MOST_BRICKS;
    int64_t groups = work.groups * self->output->shape.nb;
    work.parts = (int)hc_min64(panel_count(self), (column->threads + groups - 1) / groups);
    hc_parallel_for_dynamic(column, groups * work.parts, 1, convolve_pieces, &work);
}

static void deliver(const hc_convolution *self, const hc_delivery *order) {
    const hc_tensor *output = self->output;
    hc_rows post = order->post;
    self->conn->object.column->kernels->add_scaled(
        post.count * output->stride_y, order->scale,
        hc_tensor_read(output) + hc_tensor_offset(output, order->element, post.z, post.y, 0),
        post.values);
}

const hc_convolution_method hc_winograd_convolution = {allocate, arrange_weights, prepare, deliver};
