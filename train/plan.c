#include "train/plan.h"

typedef struct {
    const hc_network *network;
    hc_pool *pool;
    hc_list stores;
} planner;

static bool plan_forward(planner *p) {
    HC_EACH (hc_node, node, p->network->nodes) {
        if (node->layer->history.is_lent) {
            node->activity = hc_take_store(p->pool, &p->stores, hc_published(node->layer, 0));
            if (!node->activity)
                return false;
            node->activity->readers = node->outputs;
        }
        HC_EACH (const hc_conn, conn, node->layer->incoming)
            if (conn->pre->history.is_lent)
                hc_node_of(p->network, conn->pre)->activity->readers--;
    }
    return true;
}

static bool store_gradient(planner *p, hc_node *node) {
    if (!node->store) {
        node->gradient = hc_gradient_layout(node->layer);
        node->store = hc_take_store(p->pool, &p->stores, &node->gradient);
    }
    return node->store != NULL;
}

static bool plan_pre_gradient(planner *p, hc_backward *job, hc_node *pre, const hc_node *post) {
    job->pre = &pre->gradient;
    if (hc_conn_type_of(job->conn)->backpropagate_row) {
        post->store->readers++;
        return hc_list_add(p->pool, &pre->row_jobs, job);
    }
    job->overwrites = !pre->store;
    pre->last_job = job;
    return store_gradient(p, pre);
}

static bool plan_conn(planner *p, hc_node *post, hc_conn *conn) {
    hc_node *pre = hc_node_of(p->network, conn->pre);
    hc_edge *edge = hc_list_new(p->pool, &post->edges, sizeof *edge);
    if (!edge)
        return false;
    edge->job = (hc_backward){conn, &post->gradient, post->layer->channel_scale[conn->channel]};
    if (pre->needs_gradient && !plan_pre_gradient(p, &edge->job, pre, post))
        return false;
    if (!pre->activity || !hc_learns(&conn->object))
        return true;
    edge->activity = hc_take_store(p->pool, &p->stores, hc_published(conn->pre, 0));
    if (edge->activity)
        edge->activity->readers = 0;
    return edge->activity != NULL;
}

// The layer's inputs share one halo, so those that read it must agree on whether it wraps around.
static bool plan_halo(const planner *p, hc_node *node) {
    const hc_layer *layer = node->layer, *reader = NULL;
    HC_EACH (const hc_conn, conn, layer->inputs) {
        if (!hc_reads_gradient_halo(conn))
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

// Follows the steps of train/backward.c.
static bool plan_node(planner *p, hc_node *node) {
    bool is_empty = !node->store;
    if (!store_gradient(p, node) || !plan_halo(p, node))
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

bool hc_plan_walks(const hc_network *network) {
    planner p = {network, &network->trainer->column->pool};
    bool ok = plan_forward(&p);
    for (int i = network->nodes.count - 1; i >= 0; i--) {
        hc_node *node = network->nodes.items[i];
        ok = ok && (!node->needs_gradient || plan_node(&p, node));
    }
    if (!ok || !hc_allocate_stores(p.pool, p.stores))
        return false;
    HC_EACH (hc_node, node, network->nodes) {
        if (node->store)
            hc_tensor_place(&node->gradient, node->store->memory);
        if (node->activity)
            hc_tensor_place(hc_history_newest(&node->layer->history), node->activity->memory);
    }
    return true;
}
