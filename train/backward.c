#include "train/backward.h"

#include "column/step/threads.h"

// Memory that one gradient after another lies in.
typedef struct hc_gradient_store {
    int64_t capacity;
    int readers; // of the present gradient; the store is free without any
    float *memory;
} store;

typedef struct {
    const hc_network *network;
    hc_pool *pool;
    hc_list stores;
} planner;

// The smallest store that holds so much, or else the one that has to grow least.
static bool suits_better(const store *a, const store *b, int64_t wanted) {
    return b->capacity < wanted ? a->capacity > b->capacity
                                : a->capacity >= wanted && a->capacity < b->capacity;
}

static bool take_store(planner *p, hc_node *node) {
    if (node->store)
        return true;
    node->gradient = hc_gradient_layout(node->layer);
    int64_t wanted = hc_tensor_capacity(&node->gradient);
    store *best = NULL;
    HC_EACH (store, other, p->stores)
        if (other->readers == 0 && (!best || suits_better(other, best, wanted)))
            best = other;
    if (!best && !(best = hc_list_new(p->pool, &p->stores, sizeof *best)))
        return false;
    best->capacity = hc_max64(best->capacity, wanted);
    best->readers = 1;
    node->store = best;
    return true;
}

static bool plan_conn(planner *p, hc_node *post, hc_conn *conn) {
    hc_node *pre = hc_node_of(p->network, conn->pre);
    hc_backward *job = hc_list_new(p->pool, &post->jobs, sizeof *job);
    if (!job)
        return false;
    *job = (hc_backward){conn, &post->gradient, post->layer->channel_scale[conn->channel]};
    if (!pre->needs_gradient)
        return true;
    job->pre = &pre->gradient;
    if (hc_conn_type_of(conn)->backpropagate_row) {
        post->store->readers++;
        return hc_list_add(p->pool, &pre->row_jobs, job);
    }
    job->overwrites = !pre->store;
    if (!hc_conn_type_of(conn)->gathers && !hc_tensor_read(&pre->scattered) &&
        !hc_tensor_create(&pre->scattered, p->pool, conn->pre->subdomain.shape, conn->pre->halo))
        return false;
    return take_store(p, pre);
}

// The layer's inputs share one halo, so those that read it must agree on whether it wraps around.
static bool plan_halo(const planner *p, hc_node *node) {
    const hc_layer *layer = node->layer, *reader = NULL;
    HC_EACH (const hc_conn, conn, layer->inputs) {
        hc_point halo = conn->gradient_halo;
        if (!conn->pre->needs_gradient || (halo.x == 0 && halo.y == 0 && halo.z == 0))
            continue;
        if (reader && reader->periodic != conn->pre->periodic)
            return hc_fail_at(&conn->pre->object, "periodicBCflag",
                              "it and %s both lead to %s, so to be trained they need the same "
                              "periodicBCflag",
                              reader->object.name, layer->object.name);
        reader = conn->pre;
    }
    if (reader)
        node->halo_plan = hc_halo_plan_create(
            p->pool, &layer->object.column->grid, layer->domain, &node->gradient,
            reader->periodic ? HC_PERIODIC_BORDER : HC_FIXED_BORDER);
    return !reader || node->halo_plan;
}

// Follows the steps of through_node.
static bool plan_node(planner *p, hc_node *node) {
    bool is_empty = !node->store;
    if (!take_store(p, node) || !plan_halo(p, node))
        return false;
    HC_EACH (hc_backward, job, node->row_jobs) {
        job->overwrites = is_empty;
        is_empty = false;
        hc_node_of(p->network, job->conn->post)->store->readers--;
    }
    node->is_cut_off = is_empty;
    HC_EACH (hc_conn, conn, node->layer->inputs)
        if (!plan_conn(p, node, conn))
            return false;
    node->store->readers--;
    return true;
}

bool hc_plan_backward(const hc_network *network) {
    planner p = {network, &network->trainer->column->pool};
    for (int i = network->nodes.count - 1; i >= 0; i--) {
        hc_node *node = network->nodes.items[i];
        if (node->needs_gradient && !plan_node(&p, node))
            return false;
    }
    HC_EACH (store, each, p.stores)
        if (!(each->memory = hc_pool_alloc(p.pool, each->capacity, sizeof *each->memory)))
            return false;
    HC_EACH (hc_node, node, network->nodes)
        if (node->store)
            hc_tensor_place(&node->gradient, node->store->memory);
    return true;
}

typedef struct {
    const hc_node *node;
    const hc_loss *loss;
} stop;

static void through_row(void *context, const hc_row *row) {
    const hc_node *node = ((stop *)context)->node;
    const hc_loss *loss = ((stop *)context)->loss;
    float *gradient = hc_writable_row_in(&node->gradient, row);
    if (node->layer == loss->output) {
        hc_loss_backpropagate(loss, row, gradient);
        return;
    }
    if (node->is_cut_off)
        hc_fill(gradient, row->count, 0);
    HC_EACH (const hc_backward, job, node->row_jobs)
        hc_conn_type_of(job->conn)->backpropagate_row(job, row, gradient);
    hc_layer_type_of(node->layer)->backpropagate(node->layer, row, gradient);
}

static void take_scattered(void *context, const hc_row *row) {
    const hc_backward *job = context;
    float *to = hc_writable_row_in(job->pre, row);
    if (job->overwrites)
        hc_fill(to, row->count, 0);
    row->kernels->add_scaled(row->count, 1, hc_row_in(job->post, row), to);
}

static void scatter(const hc_network *network, const hc_backward *job) {
    hc_layer *pre = job->conn->pre;
    hc_backward old = *job;
    old.pre = &hc_node_of(network, pre)->scattered;
    hc_parallel_clear(pre->object.column, old.pre);
    hc_conn_type_of(job->conn)->backpropagate(&old);
    hc_halo_return(pre->halo_plan, old.pre);
    hc_for_each_row(
        pre, take_scattered,
        &(hc_backward){.post = old.pre, .pre = job->pre, .overwrites = job->overwrites});
}

static void through_conn(const hc_network *network, hc_backward *job) {
    hc_object *object = &job->conn->object;
    const hc_conn_type *type = hc_conn_type_of(job->conn);
    hc_charge(&object->column->profile, &object->cost);
    object->cost.flop += (hc_learns(object) + (job->pre != NULL)) * hc_conn_flop(job->conn);
    if (job->pre && !type->gathers && !type->backpropagate_row)
        scatter(network, job);
    else if (type->backpropagate)
        type->backpropagate(job);
    hc_charge(&object->column->profile, &network->trainer->cost);
    hc_start_gradients(object);
}

static void through_node(const hc_network *network, hc_node *node, const hc_loss *loss) {
    hc_layer *layer = node->layer;
    hc_for_each_row(layer, through_row, &(stop){node, loss});
    if (hc_layer_type_of(layer)->finish_backpropagation)
        hc_layer_type_of(layer)->finish_backpropagation(layer, &node->gradient);
    hc_start_gradients(&layer->object);
    if (node->halo_plan) {
        hc_halo_fill_outside(node->halo_plan, &node->gradient, 0);
        hc_halo_exchange(node->halo_plan, &node->gradient);
    }
    HC_EACH (hc_backward, job, node->jobs)
        through_conn(network, job);
}

void hc_network_backward(const hc_network *network, const hc_loss *loss) {
    hc_charge(&network->trainer->column->profile, &network->trainer->cost);
    for (int i = network->nodes.count - 1; i >= 0; i--) {
        hc_node *node = network->nodes.items[i];
        if (node->needs_gradient)
            through_node(network, node, loss);
    }
}
