// How connections with weights deliver. A tiled pass of a convolution plan adds straight to the
// post layer's tiles. Any other way sums the whole subdomain and batch before that layer updates.
#include "column/step/threads.h"
#include "connections/weighted.h"

// What the planner assumes of a layer that is marked sparse.
static const double SPARSE_DENSITY = 0.1;

static const hc_conv_traits *traits_of(const hc_weighted_conn *self) {
    return hc_conv_traits_of(self->plan, HC_BACKWARD_DATA);
}

static bool is_tiled(const hc_weighted_conn *self) {
    return self->plan && traits_of(self)->is_tiled;
}

// Plans that take the same method on the same weights are alike, so one serves them all.
static hc_conv_plan *plan_dictionary(const hc_weighted_conn *self) {
    hc_column *column = self->conn.object.column;
    hc_weights *weights = self->conn.weights;
    hc_conv_problem problem = hc_dictionary_problem(weights);
    problem.passes[HC_BACKWARD_DATA] = true;
    problem.output.density = self->conn.pre->sparse && !self->prefers_gather ? SPARSE_DENSITY : 1;
    // Only a layer that converges by iteration is indifferent to a sum that is not exactly 0.
    problem.allows_rounding = hc_layer_type_of(self->conn.post)->is_sparse_code;
    const hc_conv_method *method =
        hc_conv_choose(&problem, column->kernels, HC_BACKWARD_DATA).method;
    HC_EACH (hc_conv_plan, plan, weights->plans)
        if (hc_conv_traits_of(plan, HC_BACKWARD_DATA)->method == method)
            return plan;
    hc_conv_plan *plan = hc_column_plan(column, &problem);
    return plan && hc_list_add(&column->pool, &weights->plans, plan) ? plan : NULL;
}

static bool allocate_sums(hc_weighted_conn *self) {
    return hc_tensor_create(&self->sums, &self->conn.object.column->pool,
                            self->conn.post->subdomain.shape, (hc_point){.x = 0});
}

static bool create_generators(hc_weighted_conn *self) {
    hc_conn *conn = &self->conn;
    const hc_layer *layer = self->prefers_gather ? conn->post : conn->pre;
    hc_point halo = self->prefers_gather ? (hc_point){.x = 0} : layer->halo;
    return hc_generators_create(&self->generators, &conn->object, layer->domain, halo) &&
           hc_generators_declare(&self->generators, HC_STATE_OURS);
}

bool hc_weighted_allocate(hc_object *object) {
    hc_weighted_conn *self = (hc_weighted_conn *)object;
    const hc_weights *weights = self->conn.weights;
    if (self->conn.channel < 0)
        return true;
    if (self->accumulation == HC_STOCHASTIC)
        return allocate_sums(self) && create_generators(self) && hc_release_allocate(self);
    if (hc_is_funnel(&self->conn))
        return allocate_sums(self) && (self->funnel = hc_funnel_create(&self->conn));
    if (weights->per_neuron && !hc_joins_broadcast_layer(weights))
        return allocate_sums(self);
    self->plan = plan_dictionary(self);
    if (!self->plan || !(is_tiled(self) || allocate_sums(self)))
        return false;
    self->conn.row_grain = traits_of(self)->row_multiple;
    return true;
}

static void run_whole_pass(hc_weighted_conn *self) {
    hc_conn *conn = &self->conn;
    hc_conv_job job = {HC_BACKWARD_DATA, traits_of(self)->whole, .scale = 1, .result = &self->sums};
    for (; job.weight_set < conn->arbors; job.weight_set++) {
        job.input = job.output = hc_published(conn->pre, conn->delay_steps[job.weight_set]);
        job.overwrites = job.weight_set == 0;
        hc_conv_run(self->plan, &job);
    }
}

void hc_weighted_prepare(hc_conn *conn) {
    hc_weighted_conn *self = (hc_weighted_conn *)conn;
    if (self->plan)
        hc_conv_pack(self->plan, conn->weights->version);
    else
        hc_parallel_clear(conn->object.column, &self->sums);
    for (int arbor = 0; self->plan && arbor < conn->arbors; arbor++)
        hc_count_job(conn->object.column, self->plan,
                     &(hc_conv_job){HC_BACKWARD_DATA, {.shape = conn->post->subdomain.shape}});
    if (is_tiled(self))
        return;
    if (self->plan)
        run_whole_pass(self);
    else if (self->funnel)
        hc_funnel_deliver(self->funnel, hc_tensor_write(&self->sums));
    else if (self->accumulation == HC_STOCHASTIC)
        (self->prefers_gather ? hc_release_from_post : hc_release_from_pre)(self);
    else
        hc_spread_patches(self);
}

void hc_weighted_deliver(const hc_conn *conn, const hc_delivery *order) {
    const hc_weighted_conn *self = (const hc_weighted_conn *)conn;
    hc_rows rows = order->post;
    if (!is_tiled(self)) {
        const float *sums =
            hc_read_at(&self->sums, order->element, (hc_point){.z = rows.z, .y = rows.y});
        if (order->arbor == 0)
            conn->object.column->kernels->add_scaled(rows.count * self->sums.stride_y, order->scale,
                                                     sums, rows.values);
        return;
    }
    hc_slice_box tile = {
        rows.values, (int64_t)rows.nx * conn->post->domain.shape.nf, rows.z, rows.y, 0, rows.count,
        rows.nx};
    hc_conv_job job = {HC_BACKWARD_DATA, .scale = order->scale, .overwrites = order->overwrites,
                       .weight_set = order->arbor};
    hc_conv_run_tile(self->plan, &job,
                     &(hc_conv_tile){order->element, order->thread, order->pre, tile});
}

// At the layer's edge a rank fills the halo by itself, unless that wraps or mirrors another's rows.
static hc_span inner_rows(const hc_conn *conn) {
    hc_axis axis = conn->weights->geometry.axis[HC_Y];
    hc_box own = conn->pre->subdomain;
    bool fills_edges = !conn->pre->periodic && own.shape.ny >= conn->pre->halo.y;
    hc_span rows = {hc_head(axis, -1) + axis.patch, hc_max(0, hc_head(axis, own.shape.ny))};
    if (fills_edges && own.origin.y == 0)
        rows.first = 0;
    if (fills_edges && own.origin.y + own.shape.ny == conn->pre->domain.shape.ny)
        rows.end = conn->post->subdomain.shape.ny;
    return rows;
}

hc_tiling hc_weighted_tiling(const hc_conn *conn) {
    const hc_weighted_conn *self = (const hc_weighted_conn *)conn;
    if (!is_tiled(self))
        return (hc_tiling){0};
    return (hc_tiling){traits_of(self)->row_multiple, traits_of(self)->wanted_rows,
                       inner_rows(conn), .can_overwrite = true};
}
