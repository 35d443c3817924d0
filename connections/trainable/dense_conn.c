// Every neuron of a layer to every neuron of a broadcast layer.
//
// The pre neurons are cut into stripes at fixed places. The ranks of a batch slice divide those,
// and each then adds the sums of all stripes in their order. For the weights' gradient the whole
// batch is one block: a rank fetches its share of the pre neurons from all elements, which is less
// to send than a sum of the weights' size.
#include "connections/trainable/dense_passes.h"
#include "connections/trainable/trainable.h"
#include "mpi/view.h"

#include <string.h>

enum { SHORTEST_STRIPE = 512, MOST_STRIPES = 64, NEURONS_AT_ONCE = 16 };

typedef struct {
    hc_trainable base;
    int neurons, stripe, stripes;
    float *stripe_sums;
    hc_view *of_stripes;            // the pre layer's activity, for forward
    hc_view *of_neurons, *of_batch; // that and the post layer's gradient, for backward-weights
    hc_tensor scratch, transposed;
} dense_conn;

static const hc_param params[] = {
    HC_INCLUDE(hc_conn_head_params),
    HC_INCLUDE(hc_trainable_tail_params),
    HC_END,
};

static bool resolve(hc_object *object) {
    hc_trainable *self = (hc_trainable *)object;
    hc_conn *conn = (hc_conn *)object;
    hc_shape pre = conn->pre->domain.shape;
    if (!conn->post->domain.replicated)
        return hc_fail_at(object, "postLayerName", "its post layer %s needs broadcastFlag = true",
                          conn->post->object.name);
    hc_geometry *geometry = &self->weights.values.geometry;
    *geometry = (hc_geometry){.filters = pre.nf, .channels = conn->post->domain.shape.nf};
    for (int axis = 0; axis < HC_AXES; axis++)
        geometry->axis[axis] = hc_centred_axis(pre.extent[axis], 1, 1);
    self->weights.npy_shape = (hc_npy_shape){2, {hc_element_size(pre), geometry->channels}};
    conn->joint = HC_ANY_CUTS;
    return hc_trainable_resolve(self);
}

static int64_t sums_in_a_stripe(const hc_conn *conn) {
    return hc_shape_size(conn->post->subdomain.shape);
}

// The smallest box that holds some neurons, in all batch elements.
static hc_box box_around(const hc_conn *conn, hc_span neurons) {
    hc_box box = {.shape = conn->pre->domain.shape};
    if (neurons.first >= neurons.end)
        return (hc_box){0};
    hc_point first = hc_point_at(box.shape, neurons.first / box.shape.nf);
    hc_point last = hc_point_at(box.shape, (neurons.end - 1) / box.shape.nf);
    for (int a = 0; a < HC_AXES && (a == 0 || box.shape.extent[a - 1] == 1); a++) {
        box.origin.at[a] = first.at[a];
        box.shape.extent[a] = last.at[a] - first.at[a] + 1;
    }
    return box;
}

// A rank that has the whole pre layer takes all, and so needs no message.
static hc_span stripes_of(const dense_conn *self, hc_place place) {
    const hc_conn *conn = (const hc_conn *)self;
    hc_place size = conn->object.column->grid.size;
    int ranks = conn->pre->domain.replicated ? 1 : hc_places_in_a_slice(size);
    int rank = hc_place_index(size, place) % ranks;
    return (hc_span){(int)hc_shard_start(self->stripes, rank, ranks),
                     (int)hc_shard_start(self->stripes, rank + 1, ranks)};
}

static hc_box stripes_wanted(const void *context, hc_place place) {
    const dense_conn *self = context;
    const hc_conn *conn = context;
    hc_span stripes = stripes_of(self, place);
    hc_box own = hc_share(conn->post->domain, conn->object.column->grid.size, place);
    hc_box box = box_around(
        conn, (hc_span){(int)hc_min64(self->neurons, (int64_t)stripes.first * self->stripe),
                        (int)hc_min64(self->neurons, (int64_t)stripes.end * self->stripe)});
    box.first_element = own.first_element;
    box.shape.nb = own.shape.nb;
    return box;
}

static hc_block_sum_shape one_block(const hc_conn *conn) {
    hc_domain post = conn->post->domain;
    return (hc_block_sum_shape){post, post.shape, ((const dense_conn *)conn)->neurons,
                                post.shape.nf, NEURONS_AT_ONCE};
}

static hc_box neurons_wanted(const void *context, hc_place place) {
    const hc_conn *conn = context;
    hc_place size = conn->object.column->grid.size;
    hc_block_sum_shape shape = one_block(conn);
    return box_around(conn,
                      hc_divide_filters(&shape, hc_place_index(size, place), hc_place_count(size)));
}

static hc_box batch_wanted(const void *context, hc_place place) {
    const hc_conn *conn = context;
    return hc_box_is_empty(neurons_wanted(conn, place))
               ? (hc_box){0}
               : (hc_box){.shape = conn->post->domain.shape};
}

static hc_view *create_view(const hc_conn *conn, const hc_layer *layer, hc_tensor layout,
                            hc_holding *wants) {
    hc_column *column = conn->object.column;
    return hc_view_create(&column->pool, &column->grid, layer->domain, &layout, wants, conn);
}

static hc_view *view_pre(const hc_conn *conn, hc_holding *wants) {
    const hc_layer *pre = conn->pre;
    return create_view(conn, pre, hc_tensor_layout(pre->subdomain.shape, pre->halo), wants);
}

static bool allocate_learning(dense_conn *self) {
    const hc_conn *conn = (hc_conn *)self;
    self->of_neurons = view_pre(conn, neurons_wanted);
    self->of_batch = create_view(conn, conn->post, hc_gradient_layout(conn->post), batch_wanted);
    return self->of_neurons && self->of_batch &&
           hc_sum_in_blocks(&self->base.weights, one_block(conn));
}

// Stripes are long enough for their sums to be few beside the pre neurons.
static void choose_stripes(dense_conn *self, int features) {
    int64_t least = hc_max64(hc_max64(SHORTEST_STRIPE, 4LL * features),
                             hc_ceil_div(self->neurons, MOST_STRIPES));
    self->stripe = (int)hc_min64(self->neurons, hc_round_up64(least, HC_MOST_DEPTH));
    self->stripes = hc_ceil_div(self->neurons, self->stripe);
}

static bool allocate(hc_object *object) {
    dense_conn *self = (dense_conn *)object;
    const hc_conn *conn = (hc_conn *)object;
    hc_column *column = object->column;
    hc_shape post = conn->post->subdomain.shape;
    self->neurons = (int)hc_element_size(conn->pre->domain.shape);
    choose_stripes(self, post.nf);
    self->stripe_sums =
        hc_pool_alloc(&column->pool, self->stripes * sums_in_a_stripe(conn), sizeof(float));
    self->of_stripes = view_pre(conn, stripes_wanted);
    return self->stripe_sums && self->of_stripes && hc_trainable_allocate(&self->base) &&
           hc_arrays_create(&self->scratch, &column->pool, column->threads, HC_DENSE_SCRATCH) &&
           (!conn->pre->needs_gradient ||
            hc_arrays_create(&self->transposed, &column->pool, post.nf, post.nb)) &&
           (!self->base.weights.is_learned || allocate_learning(self));
}

static hc_dense_pass pass_over(const dense_conn *self, hc_view *view, float scale) {
    const hc_conn *conn = (const hc_conn *)self;
    return (hc_dense_pass){conn, &self->scratch, hc_view_fill(view, hc_published(conn->pre, 0)),
                           hc_view_box(view), scale};
}

static void prepare(hc_conn *conn) {
    dense_conn *self = (dense_conn *)conn;
    const hc_grid *grid = &conn->object.column->grid;
    int64_t count = self->stripes * sums_in_a_stripe(conn);
    hc_comm sharers = conn->pre->domain.replicated ? hc_comm_serial() : grid->slice;
    if (hc_has_peers(sharers))
        memset(self->stripe_sums, 0, (size_t)count * sizeof(float));
    hc_dense_forward(pass_over(self, self->of_stripes, 1), self->stripe, stripes_of(self, grid->at),
                     self->stripe_sums);
    hc_count_reduction(sharers, count, sizeof(float));
    hc_or_bytes(sharers, self->stripe_sums, (size_t)count * sizeof(float));
}

static void deliver(const hc_conn *conn, const hc_delivery *order) {
    const dense_conn *self = (const dense_conn *)conn;
    int64_t features = conn->weights->patch_size, stride = sums_in_a_stripe(conn);
    const float *bias = hc_weights_read(&self->base.bias.values, 0);
    const float *sums = self->stripe_sums + order->element * features;
    for (int64_t f = 0; f < features; f++) {
        double total = bias[f];
        for (int stripe = 0; stripe < self->stripes; stripe++)
            total += sums[stripe * stride + f];
        order->post.values[f] += order->scale * (float)total;
    }
}

static void backpropagate(hc_backward *job) {
    dense_conn *self = (dense_conn *)job->conn;
    if (self->base.weights.sum) {
        hc_dense_pass pass = pass_over(self, self->of_neurons, job->scale);
        hc_tensor post = hc_view_fill(self->of_batch, job->post);
        int count;
        const hc_term *term = hc_block_sum_terms(self->base.weights.sum, &count);
        if (count > 0)
            hc_dense_backward_weights(pass, &post, term);
    }
    hc_find_bias_gradient(&self->base, job);
    if (job->pre)
        hc_dense_backward_data((hc_dense_pass){job->conn, &self->scratch, *job->pre,
                                               job->conn->pre->subdomain, job->scale},
                               job->post, &self->transposed, job->overwrites);
}

const hc_conn_type hc_dense_conn = {
    .type = {"DenseConn", HC_CONNECTION,
             "Every neuron of a layer to every neuron of a broadcast layer.", sizeof(dense_conn),
             params, resolve, allocate, .initialize = hc_trainable_initialize},
    .prepare = prepare,
    .deliver = deliver,
    .backpropagate = backpropagate,
};
