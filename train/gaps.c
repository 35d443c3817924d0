#include "train/gaps.h"

// A search back from the network's sources, for connections that should learn.
typedef struct {
    hc_pool pool;
    hc_list queue;
    hc_index seen; // objects by name
} search;

static bool enqueue(search *s, hc_object *object) {
    return hc_index_find(&s->seen, object->name) ||
           (hc_index_add(&s->pool, &s->seen, object->name, object) &&
            hc_list_add(&s->pool, &s->queue, object));
}

static bool delivers(const hc_conn *conn) {
    return conn->channel >= 0 && conn->post->channel_scale[conn->channel] != 0;
}

// A layer reads what its connections deliver, and the layers that it names, except its trigger.
static bool enqueue_inputs(search *s, hc_layer *layer) {
    bool ok = true;
    HC_EACH (hc_conn, conn, layer->incoming)
        ok = ok && (!delivers(conn) || enqueue(s, &conn->object));
    HC_EACH (const hc_binding, binding, layer->object.bindings) {
        hc_layer **named = binding->param->kind == HC_LAYER_NAME ? binding->field : NULL;
        if (named && *named && named != &layer->trigger.layer)
            ok = ok && enqueue(s, &(*named)->object);
    }
    return ok;
}

static bool search_behind(search *s, const hc_network *network, hc_layer *source) {
    int next = s->queue.count;
    bool ok = enqueue(s, &source->object);
    for (; ok && next < s->queue.count; next++) {
        hc_object *object = s->queue.items[next];
        hc_conn *conn = object->type->family == HC_CONNECTION ? (hc_conn *)object : NULL;
        if (hc_learns(object))
            hc_warn_at(object, NULL,
                       "the gradient of %s does not reach it through %s, a %s, which has none; "
                       "take that out of the path, or set plasticityFlag = false",
                       network->trainer->name, source->object.name, source->object.type->keyword);
        ok = conn ? enqueue(s, &conn->pre->object) : enqueue_inputs(s, (hc_layer *)object);
    }
    return ok;
}

static bool is_last_trainer(const hc_object *trainer) {
    HC_EACH (const hc_object, other, trainer->column->objects)
        if (other->type->family == HC_TRAINER && other->resolution == HC_UNRESOLVED)
            return false;
    return true;
}

static bool is_adopted(const hc_object *object) {
    HC_EACH (const hc_parameter, parameter, object->parameters)
        if (parameter->is_learned)
            return true;
    return false;
}

static void warn_of_idle_conns(const search *s, const hc_column *column) {
    HC_EACH (const hc_conn, conn, column->conns) {
        if (!hc_learns(&conn->object) || hc_index_find(&s->seen, conn->object.name))
            continue;
        if (!delivers(conn))
            hc_warn_at(&conn->object, "channelCode",
                       "it never learns, since %s takes nothing from channelCode = %d",
                       conn->post->object.name, conn->channel);
        else if (!is_adopted(&conn->object))
            hc_warn_at(&conn->object, NULL,
                       "it never learns, since no gradient leads back to it from a trainer's "
                       "outputLayerName; connect it, or set plasticityFlag = false");
    }
}

// A layer that updates before its original shows the sample of the step before.
static void warn_of_lag(const hc_layer *layer) {
    if (hc_compare_layers(&layer, &layer->original) < 0)
        hc_warn_at(&layer->object, "phase",
                   "it updates before %s, so samples and targets are a step apart in training; "
                   "give it a phase above %d",
                   layer->original->object.name, layer->original->phase);
}

bool hc_warn_of_gaps(const hc_network *network) {
    search s = {0};
    bool ok = true;
    HC_EACH (const hc_node, node, network->nodes)
        ok = ok && (!node->is_source || search_behind(&s, network, node->layer));
    if (ok && is_last_trainer(network->trainer))
        warn_of_idle_conns(&s, network->trainer->column);
    HC_EACH (const hc_layer, layer, network->filters)
        warn_of_lag(layer);
    hc_pool_free(&s.pool);
    return ok;
}
