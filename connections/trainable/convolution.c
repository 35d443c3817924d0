#include "connections/trainable/convolution.h"

#include "column/step/threads.h"

static const hc_conn *conn_of(const hc_convolution *self) {
    return &self->base.base.conn;
}

hc_layer *hc_convolution_input(const hc_convolution *self) {
    return self->is_transposed ? conn_of(self)->post : conn_of(self)->pre;
}

hc_layer *hc_convolution_output(const hc_convolution *self) {
    return self->is_transposed ? conn_of(self)->pre : conn_of(self)->post;
}

// The passes that deliver, and that take the gradient to the pre layer.
static hc_pass onwards(const hc_convolution *self) {
    return self->is_transposed ? HC_BACKWARD_DATA : HC_FORWARD;
}

static hc_pass backwards(const hc_convolution *self) {
    return self->is_transposed ? HC_FORWARD : HC_BACKWARD_DATA;
}

static bool is_convolution(const hc_conn *conn) {
    return hc_conn_type_of(conn)->prepare == hc_convolution_prepare;
}

bool hc_convolution_resolve(hc_convolution *self) {
    hc_conn *conn = &self->base.base.conn;
    hc_conv_problem *problem = &self->problem;
    problem->kind = HC_CONV_LAYER;
    problem->input.whole = hc_convolution_input(self)->domain.shape;
    problem->output.whole = hc_convolution_output(self)->domain.shape;
    problem->geometry.channels = problem->input.whole.nf;
    problem->geometry.filters = problem->output.whole.nf;
    problem->is_periodic = conn->pre->periodic;
    problem->allows_rounding = true;
    problem->weight_sets = 1;
    hc_parameter *weights = &self->base.weights;
    hc_shape patch = hc_patch_shape(&problem->geometry);
    problem->weights = &weights->values.values;
    weights->values.geometry = problem->geometry;
    weights->npy_shape =
        (hc_npy_shape){5, {patch.nz, patch.ny, patch.nx, patch.nf, problem->geometry.filters}};
    weights->npy_is_transposed = true;
    conn->joint = HC_ANY_CUTS;
    conn->learns_from_halo = self->is_transposed;
    hc_layer_claim_halo(conn->pre, hc_conv_halo(problem, onwards(self)));
    hc_conn_claim_gradient_halo(conn, hc_conv_halo(problem, backwards(self)));
    return hc_trainable_resolve(&self->base);
}

// What a rank reads of one side for a pass.
typedef struct {
    const hc_convolution *self;
    hc_pass pass;
    const hc_block_sum_shape *blocks;
    bool of_input;
} reading;

static hc_box box_read_by(const void *context, hc_place place) {
    const reading *read = context;
    const hc_convolution *self = read->self;
    const hc_grid *grid = &conn_of(self)->object.column->grid;
    const hc_layer *result =
        read->pass == HC_FORWARD ? hc_convolution_output(self) : hc_convolution_input(self);
    hc_box box = read->pass == HC_BACKWARD_WEIGHTS ? hc_blocks_of_rank(read->blocks, grid, place)
                                                   : hc_share(result->domain, grid->size, place);
    if (read->pass == HC_BACKWARD_WEIGHTS && !read->of_input)
        return box;
    return hc_conv_reach(&self->problem, read->pass,
                         hc_conv_traits_of(self->plan, read->pass)->grain, box);
}

// Of the pre layer it reads the activity, and of the post layer the gradient.
static hc_view *view_of_side(const hc_convolution *self, reading read, hc_view_room *room) {
    const hc_conn *conn = conn_of(self);
    bool of_pre = read.of_input != self->is_transposed;
    hc_tensor layout = of_pre ? hc_tensor_layout(conn->pre->subdomain.shape, conn->pre->halo)
                              : hc_gradient_layout(conn->post);
    hc_column *column = conn->object.column;
    return hc_view_create_in(room, &column->pool, &column->grid,
                             (of_pre ? conn->pre : conn->post)->domain, &layout, box_read_by,
                             &read);
}

static hc_domain argmax_domain(const hc_convolution *self) {
    hc_domain domain = conn_of(self)->post->domain;
    domain.shape.nf = hc_argmax_floats(domain.shape.nf);
    return domain;
}

static bool create_views(hc_convolution *self, hc_pass pass, const hc_block_sum_shape *blocks,
                         hc_view_room *room) {
    hc_column *column = conn_of(self)->object.column;
    room->taken = 0;
    room = pass == onwards(self) ? NULL : room; // several deliveries may read their views together
    reading of_input = {self, pass, blocks, true}, of_output = {self, pass, blocks, false};
    if (pass != HC_BACKWARD_DATA && !(self->views[pass].x = view_of_side(self, of_input, room)))
        return false;
    if (pass != HC_FORWARD && !(self->views[pass].y = view_of_side(self, of_output, room)))
        return false;
    return pass == HC_FORWARD || !self->argmax.origin ||
           (self->views[pass].argmax =
                hc_view_create_in(room, &column->pool, &column->grid, argmax_domain(self),
                                  &self->argmax, box_read_by, &of_output));
}

static bool create_argmax(hc_convolution *self) {
    const hc_conn *conn = conn_of(self);
    hc_column *column = conn->object.column;
    if (hc_pool_places(&self->problem) == 1 ||
        !(conn->pre->needs_gradient || self->base.weights.is_learned))
        return true;
    bool has_halo = self->problem.passes[HC_BACKWARD_DATA];
    hc_shape shape = conn->post->subdomain.shape;
    shape.nf = argmax_domain(self).shape.nf;
    return hc_tensor_create(&self->argmax, &column->pool, shape,
                            has_halo ? hc_gradient_layout(conn->post).halo : (hc_point){.x = 0}) &&
           (!has_halo || (self->argmax_halo =
                              hc_halo_plan_create(&column->pool, &column->grid, argmax_domain(self),
                                                  &self->argmax, hc_border_of(conn->pre))));
}

// Whether the post layer's potential is nothing but the sum of some convolutions.
static bool convolutions_drive(const hc_conn *conn) {
    const hc_layer_type *type = hc_layer_type_of(conn->post);
    bool all = conn->post->init_v && !type->integrate && !type->separate_channels;
    HC_EACH (const hc_conn, input, conn->post->inputs)
        all = all && is_convolution(input);
    return all;
}

static bool choose_delivery(hc_convolution *self) {
    const hc_conn *conn = conn_of(self);
    bool can_tile = hc_conv_traits_of(self->plan, onwards(self))->is_tiled;
    self->sets_potential = convolutions_drive(conn);
    self->is_tiled = can_tile && !self->sets_potential;
    return self->is_tiled || self->sets_potential ||
           hc_tensor_create(&self->base.base.sums, &conn->object.column->pool,
                            conn->post->subdomain.shape, (hc_point){.x = 0});
}

static hc_block_sum_shape choose_blocks(const hc_convolution *self) {
    const hc_conv_problem *problem = &self->problem;
    hc_conv_traits traits =
        hc_conv_choose(problem, conn_of(self)->object.column->kernels, HC_BACKWARD_WEIGHTS);
    return (hc_block_sum_shape){
        hc_convolution_output(self)->domain,
        hc_choose_block(problem->output.whole, traits.grain, traits.least_block),
        problem->geometry.filters, hc_element_size(hc_patch_shape(&problem->geometry)),
        traits.filter_multiple};
}

static hc_convolution *last_convolution(const hc_column *column) {
    int index = column->conns.count - 1;
    while (!is_convolution(column->conns.items[index]))
        index--;
    return column->conns.items[index];
}

bool hc_convolution_allocate(hc_object *object) {
    hc_convolution *self = (hc_convolution *)object;
    const hc_conn *conn = conn_of(self);
    hc_column *column = object->column;
    hc_conv_problem *problem = &self->problem;
    problem->input = hc_side_of(column, hc_convolution_input(self)->domain);
    problem->output = hc_side_of(column, hc_convolution_output(self)->domain);
    problem->passes[onwards(self)] = true;
    problem->passes[backwards(self)] = conn->pre->needs_gradient && conn->post->needs_gradient;
    problem->passes[HC_BACKWARD_WEIGHTS] = self->base.weights.is_learned;
    hc_block_sum_shape blocks = choose_blocks(self);
    problem->block = blocks.block;
    hc_convolution *last = last_convolution(column);
    hc_conv_resources resources = {column->kernels, &column->pool, hc_team_of(column),
                                   &last->arena};
    bool ok = hc_trainable_allocate(&self->base) && hc_sum_in_blocks(&self->base.weights, blocks) &&
              (self->plan = hc_conv_plan_create(problem, resources)) && create_argmax(self);
    for (hc_pass pass = HC_FORWARD; pass < HC_PASSES; pass++)
        ok = ok && (!problem->passes[pass] || create_views(self, pass, &blocks, &last->room));
    return ok && choose_delivery(self) &&
           (self != last || (hc_conv_arena_allocate(&self->arena, &column->pool, column->threads) &&
                             hc_view_room_allocate(&self->room, &column->pool)));
}

static hc_operand filled(hc_view *view, const hc_tensor *subdomain) {
    return view ? (hc_operand){hc_view_fill(view, subdomain), hc_view_box(view)} : (hc_operand){0};
}

// A job with all that it reads. Collective.
static hc_conv_job job_for(const hc_convolution *self, hc_pass pass, const hc_tensor *of_pre,
                           const hc_tensor *of_post, float scale) {
    hc_conv_job job = {pass, .scale = scale};
    job.x = filled(self->views[pass].x, self->is_transposed ? of_post : of_pre);
    job.y = filled(self->views[pass].y, self->is_transposed ? of_pre : of_post);
    job.argmax = pass == HC_FORWARD ? (hc_operand){self->argmax, conn_of(self)->post->subdomain}
                                    : filled(self->views[pass].argmax, &self->argmax);
    return job;
}

static void run_into(const hc_convolution *self, hc_conv_job job, const hc_layer *layer,
                     const hc_tensor *result, bool overwrites, hc_row_pass *then) {
    if (then) {
        then->is_taken = true;
        job.epilogue = hc_pass_over_box;
        job.epilogue_context = then;
    }
    job.box = layer->subdomain;
    job.overwrites = overwrites;
    *(job.pass == HC_FORWARD ? &job.y : &job.x) = (hc_operand){*result, layer->subdomain};
    hc_conv_run(self->plan, &job);
}

void hc_convolution_prepare(hc_conn *conn) {
    hc_convolution *self = (hc_convolution *)conn;
    hc_layer *post = conn->post;
    hc_conv_pack(self->plan, conn->weights->version);
    self->delivery = job_for(self, onwards(self), hc_published(conn->pre, conn->delay_steps[0]),
                             NULL, self->sets_potential ? post->channel_scale[conn->channel] : 1);
    hc_count_job(conn->object.column, self->plan, &(hc_conv_job){onwards(self), post->subdomain});
    if (self->base.has_bias)
        self->delivery.bias = hc_weights_read(&self->base.bias.values, 0);
    if (self->sets_potential)
        run_into(self, self->delivery, post, &post->potential, conn == post->inputs.items[0],
                 conn == post->inputs.items[post->inputs.count - 1] ? post->after_potential : NULL);
    else if (!self->is_tiled)
        run_into(self, self->delivery, post, &self->base.base.sums, true, NULL);
}

void hc_convolution_deliver(const hc_conn *conn, const hc_delivery *order) {
    const hc_convolution *self = (const hc_convolution *)conn;
    if (!self->is_tiled) {
        hc_weighted_deliver(conn, order);
        return;
    }
    hc_box own = conn->post->subdomain;
    hc_rows rows = order->post;
    hc_conv_job job = self->delivery;
    job.scale = order->scale;
    job.overwrites = order->overwrites;
    hc_conv_tile tile = {own.first_element + order->element, order->thread,
                         .result = {rows.values, (int64_t)rows.nx * own.shape.nf,
                                    own.origin.z + rows.z, own.origin.y + rows.y, own.origin.x,
                                    rows.count, rows.nx}};
    hc_conv_run_tile(self->plan, &job, &tile);
}

hc_tiling hc_convolution_tiling(const hc_conn *conn) {
    const hc_convolution *self = (const hc_convolution *)conn;
    return (hc_tiling){.wanted_rows = hc_conv_traits_of(self->plan, onwards(self))->wanted_rows,
                       .can_overwrite = self->is_tiled,
                       .sets_potential = self->sets_potential};
}

double hc_convolution_flop(const hc_conn *conn) {
    const hc_convolution *self = (const hc_convolution *)conn;
    return 2 * (double)hc_shape_size(hc_convolution_output(self)->subdomain.shape) *
           hc_pool_places(&self->problem) * (double)conn->weights->patch_size;
}

void hc_convolution_backpropagate(hc_backward *step) {
    hc_convolution *self = (hc_convolution *)step->conn;
    const hc_layer *pre = step->conn->pre;
    const hc_column *column = pre->object.column;
    if (self->argmax_halo)
        hc_halo_exchange(self->argmax_halo, &self->argmax);
    hc_find_bias_gradient(&self->base, step);
    if (self->base.weights.sum) {
        hc_conv_job job =
            job_for(self, HC_BACKWARD_WEIGHTS, hc_published(pre, 0), step->post, step->scale);
        job.terms = hc_block_sum_terms(self->base.weights.sum, &job.term_count);
        hc_count_job(column, self->plan, &job);
        hc_conv_run(self->plan, &job);
    }
    if (!step->pre)
        return;
    hc_count_job(column, self->plan, &(hc_conv_job){backwards(self), pre->subdomain});
    run_into(self, job_for(self, backwards(self), NULL, step->post, step->scale), pre, step->pre,
             step->overwrites, step->then);
}
