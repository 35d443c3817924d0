#include "train/backward.h"

typedef struct {
    const hc_loss *loss;
    hc_tensor *gradient;
} ending;

static void through_loss(void *context, const hc_row *row) {
    const ending *end = context;
    hc_loss_backpropagate(end->loss, row, hc_writable_row_in(end->gradient, row));
}

static void through_row(void *context, const hc_row *row) {
    const hc_node *node = context;
    float *gradient = hc_writable_row_in(&node->gradient, row);
    if (node->is_cut_off)
        hc_fill(gradient, row->count, 0);
    HC_EACH (const hc_backward, job, node->row_jobs)
        hc_conn_type_of(job->conn)->backpropagate_row(job, row, gradient);
    hc_layer_type_of(node->layer)->backpropagate(node->layer, row, gradient);
}

static void activate_row(void *context, const hc_row *row) {
    hc_layer_type_of(context)->activate(context, row);
}

static void activate_again(hc_layer *layer, const hc_store *store) {
    hc_tensor *activity = hc_history_newest(&layer->history);
    hc_tensor_place(activity, store->memory);
    hc_for_each_row(layer, activate_row, layer);
    hc_layer_fill_halo(layer, activity);
}

static void through_conn(const hc_network *network, const hc_edge *edge) {
    hc_backward job = edge->job;
    hc_object *object = &job.conn->object;
    hc_node *pre = hc_node_of(network, job.conn->pre);
    pre->pass = (hc_row_pass){pre->layer, through_row, pre};
    if (pre->last_job == &edge->job && pre->row_jobs.count == 0 &&
        hc_layer_type_of(pre->layer)->takes_parts_of_rows)
        job.then = &pre->pass;
    if (edge->activity)
        activate_again(pre->layer, edge->activity);
    hc_charge(&object->column->profile, &object->cost);
    hc_conn_count_passes(job.conn, hc_learns(object) + (job.pre != NULL));
    if (hc_conn_type_of(job.conn)->backpropagate)
        hc_conn_type_of(job.conn)->backpropagate(&job);
    hc_charge(&object->column->profile, &network->trainer->cost);
    hc_start_gradients(object);
    if (edge->activity)
        hc_tensor_place(hc_history_newest(&pre->layer->history), pre->activity->memory);
}

static void through_node(const hc_network *network, hc_node *node, const hc_loss *loss) {
    hc_layer *layer = node->layer;
    if (layer == loss->output)
        hc_for_each_row(layer, through_loss, &(ending){loss, &node->gradient});
    else if (!node->pass.is_taken)
        hc_for_each_row(layer, through_row, node);
    if (hc_layer_type_of(layer)->finish_backpropagation)
        hc_layer_type_of(layer)->finish_backpropagation(layer, &node->gradient);
    hc_start_gradients(&layer->object);
    if (node->halo_plan) {
        hc_halo_fill_outside(node->halo_plan, &node->gradient, 0);
        hc_halo_exchange(node->halo_plan, &node->gradient);
    }
    HC_EACH (const hc_edge, edge, node->edges)
        through_conn(network, edge);
}

void hc_network_backward(const hc_network *network, const hc_loss *loss) {
    hc_charge(&network->trainer->column->profile, &network->trainer->cost);
    for (int i = network->nodes.count - 1; i >= 0; i--) {
        hc_node *node = network->nodes.items[i];
        if (node->needs_gradient)
            through_node(network, node, loss);
    }
}
