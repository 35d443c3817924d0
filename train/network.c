#include "train/network.h"

#include "column/step/tiles.h"

#include <stdlib.h>

hc_node *hc_node_of(const hc_network *network, const hc_layer *layer) {
    return hc_index_find(&network->node_by_name, layer->object.name);
}

static bool refuse_type(const hc_network *network, const hc_object *object) {
    return hc_fail_at(network->trainer, "outputLayerName",
                      "%s leads to the output, but is a %s, which has no gradient", object->name,
                      object->type->keyword);
}

static bool check_conn(const hc_network *network, hc_conn *conn) {
    const hc_layer *pre = conn->pre, *post = conn->post;
    if (!hc_conn_type_of(conn)->backpropagate && !hc_conn_type_of(conn)->backpropagate_row)
        return refuse_type(network, &conn->object);
    if (!hc_layer_type_of(post)->backpropagate)
        return refuse_type(network, &post->object);
    if (pre->phase >= post->phase)
        return hc_fail_at(
            network->trainer, "outputLayerName",
            "phases must rise towards the output, but %s leads from %s (phase %d) to %s "
            "(phase %d)",
            conn->object.name, pre->object.name, pre->phase, post->object.name, post->phase);
    if (conn->delay_steps[0] != 0)
        return hc_fail_at(&conn->object, "delay", "%s trains through it, so its delay must be 0",
                          network->trainer->name);
    if (post->trigger.layer)
        return hc_fail_at(&post->object, "triggerLayerName",
                          "%s trains through it, so it cannot have a triggerLayerName",
                          network->trainer->name);
    return true;
}

static bool adopt_parameters(hc_network *network, const hc_object *owner) {
    hc_pool *pool = &owner->column->pool;
    HC_EACH (hc_parameter, parameter, owner->parameters) {
        if (parameter->is_learned)
            return hc_fail_at(network->trainer, NULL, "another trainer already trains %s",
                              owner->name);
        parameter->is_learned = !parameter->is_frozen;
        if (!hc_list_add(pool, &network->parameters, parameter) ||
            !(parameter->is_frozen || hc_list_add(pool, &network->learned, parameter)))
            return false;
    }
    return true;
}

// Phases fall along each step back, so this ends.
static hc_node *visit(hc_network *network, hc_layer *layer) {
    hc_column *column = layer->object.column;
    hc_node found = {layer, .is_source = true}, *node = hc_node_of(network, layer);
    if (node)
        return node;
    HC_EACH (hc_conn, conn, layer->incoming) {
        if (conn->channel < 0)
            continue;
        hc_node *pre = check_conn(network, conn) ? visit(network, conn->pre) : NULL;
        if (!pre || !adopt_parameters(network, &conn->object))
            return NULL;
        pre->outputs++;
        found.is_source = false;
        found.needs_gradient |=
            pre->needs_gradient || hc_learns(&conn->object) || hc_learns(&layer->object);
    }
    if (!found.is_source && !adopt_parameters(network, &layer->object))
        return NULL;
    node = hc_list_new(&column->pool, &network->nodes, sizeof *node);
    if (!node || !hc_index_add(&column->pool, &network->node_by_name, layer->object.name, node))
        return NULL;
    *node = found;
    layer->needs_gradient |= found.needs_gradient;
    return node;
}

static bool is_filter(const hc_layer *layer) {
    return layer->original && layer->period > 0 && !hc_layer_takes_input(layer) &&
           (!layer->trigger.layer || layer->trigger.layer == layer->original);
}

// `links` bounds the way back, since two layers may follow each other.
static bool trace_input(hc_network *network, hc_layer *layer, int links) {
    if (!hc_resolve(&layer->object))
        return false;
    bool filters = links > 0 && is_filter(layer);
    hc_list *list = filters ? &network->filters : &network->inputs;
    if (hc_list_find(*list, layer) >= 0)
        return true;
    return (!filters || trace_input(network, layer->original, links - 1)) &&
           hc_list_add(&layer->object.column->pool, list, layer);
}

hc_layer *hc_origin_of(const hc_network *network, hc_layer *layer) {
    while (hc_list_find(network->filters, layer) >= 0)
        layer = layer->original;
    return layer;
}

static int compare_nodes(const void *a, const void *b) {
    return hc_compare_layers(&(*(hc_node *const *)a)->layer, &(*(hc_node *const *)b)->layer);
}

static void unmark(const hc_network *network, const hc_layer *layer) {
    if (hc_node_of(network, layer))
        hc_node_of(network, layer)->layer->feeds_only_its_network = false;
}

static void mark_inner_layers(const hc_network *network) {
    HC_EACH (const hc_node, node, network->nodes) {
        node->layer->feeds_only_its_network = node->needs_gradient;
        HC_EACH (const hc_object, other, node->layer->object.named_by)
            if (other->type->family == HC_TRAINER)
                unmark(network, node->layer);
    }
    HC_EACH (const hc_conn, conn, network->trainer->column->conns) {
        if (conn->channel < 0)
            unmark(network, conn->post);
        if (conn->channel < 0 || !hc_node_of(network, conn->post))
            unmark(network, conn->pre);
    }
}

bool hc_network_resolve(hc_network *network, hc_object *trainer, hc_layer *output,
                        hc_layer *target) {
    network->trainer = trainer;
    HC_EACH (hc_conn, conn, trainer->column->conns)
        if (!hc_resolve(&conn->object))
            return false;
    const hc_node *last = visit(network, output);
    if (last && last->is_source)
        return hc_fail_at(trainer, "outputLayerName",
                          "no connection leads to outputLayerName = \"%s\"", output->object.name);
    if (!last)
        return false;
    qsort(network->nodes.items, (size_t)network->nodes.count, sizeof(void *), compare_nodes);
    mark_inner_layers(network);
    bool ok = true;
    HC_EACH (const hc_node, node, network->nodes)
        ok = ok && (!node->is_source || trace_input(network, node->layer, HC_LONGEST_CHAIN));
    return ok && trace_input(network, target, HC_LONGEST_CHAIN);
}

bool hc_network_allocate(hc_network *network) {
    bool ok = true;
    HC_EACH (hc_parameter, parameter, network->learned)
        ok = ok && hc_allocate_gradient(parameter);
    return ok;
}

void hc_network_set_training(const hc_network *network, bool is_training) {
    HC_EACH (const hc_node, node, network->nodes)
        node->layer->is_training = is_training && !node->is_source && network->learned.count > 0;
}

static void update_again(hc_layer *layer) {
    hc_update_tiles(layer, NULL);
    hc_layer_fill_halo(layer, hc_history_newest(&layer->history));
}

void hc_network_forward(const hc_network *network) {
    HC_EACH (hc_layer, layer, network->filters)
        update_again(layer);
    HC_EACH (const hc_node, node, network->nodes)
        if (!node->is_source)
            update_again(node->layer);
}
