#include "column/interface/conn.h"

#include "column/interface/state.h"

#include <string.h>

const hc_param hc_conn_layer_params[] = {
    HC_INCLUDE(hc_initial_state_params),
    {"preLayerName", HC_FIELD(hc_conn, pre), .derived = "A, if the group is named AToB",
     .help = "the layer that sends"},
    {"postLayerName", HC_FIELD(hc_conn, post), .derived = "B, if the group is named AToB",
     .help = "the layer that receives"},
    HC_END,
};

const hc_param hc_conn_channel_params[] = {
    {"channelCode", HC_FIELD(hc_conn, channel), .flags = HC_REQUIRED,
     HC_BETWEEN(-1, HC_CHANNELS - 1), .help = "0 excites, 1 inhibits, -1 delivers nothing"},
    HC_END,
};

const hc_param hc_conn_head_params[] = {
    HC_INCLUDE(hc_conn_layer_params),
    HC_INCLUDE(hc_conn_channel_params),
    HC_END,
};

const hc_param hc_conn_delay_params[] = {
    {"delay", HC_FIELD(hc_conn, delay), .derived = "0", HC_AT_LEAST(0),
     .help = "one time for all arbors, or one for each"},
    HC_END,
};

const hc_param hc_conn_output_params[] = {
    HC_INCLUDE_AT(hc_conn, output, hc_output_time_params),
    {"writeCompressedWeights", HC_FIELD(hc_conn, compress_output),
     .when = {"writeStep", HC_NOT_NEGATIVE}, .help = "write one byte a weight"},
    HC_END,
};

static bool find_layer(hc_conn *conn, const char *name, hc_layer **layer) {
    *layer = (hc_layer *)hc_column_find(conn->object.column, name, HC_LAYER);
    if (!*layer)
        hc_error_prefix(
            "without preLayerName and postLayerName, the name is split at \"To\", but ");
    return *layer || hc_blame(&conn->object, NULL);
}

static bool take_layers_from_name(hc_conn *conn) {
    const char *name = conn->object.name, *to = strstr(name, "To");
    if (!to)
        return hc_fail_at(&conn->object, NULL,
                          "preLayerName and postLayerName are required, unless the name has the "
                          "form PreToPost");
    const char *pre = hc_pool_format(&conn->object.column->pool, "%.*s", (int)(to - name), name);
    return pre && find_layer(conn, pre, &conn->pre) && find_layer(conn, to + 2, &conn->post);
}

bool hc_conn_resolve_layers(hc_conn *conn) {
    hc_object *object = &conn->object;
    const hc_conn_type *type = hc_conn_type_of(conn);
    if (!conn->pre && !conn->post &&
        !(type->find_layers ? type->find_layers : take_layers_from_name)(conn))
        return false;
    if (!conn->pre || !conn->post)
        return hc_fail_at(object, NULL, "%s is missing; give both preLayerName and postLayerName",
                          conn->pre ? "postLayerName" : "preLayerName");
    if (conn->channel >= 0 && !hc_layer_takes_input(conn->post))
        return hc_fail_at(object, "postLayerName",
                          "its post layer %s is a %s, which takes no input (channelCode = %d)",
                          conn->post->object.name, conn->post->object.type->keyword, conn->channel);
    hc_output_times_resolve(object, &conn->output);
    return hc_resolve(&conn->pre->object) && hc_resolve(&conn->post->object) &&
           hc_list_add(&object->column->pool, &conn->post->incoming, conn);
}

static bool resolve_delay(hc_conn *conn, int arbor) {
    double time = conn->delay.values[conn->delay.count == 1 ? 0 : arbor];
    double steps = nearbyint(time / conn->object.column->dt);
    if (steps > HC_LONGEST_DELAY)
        return hc_fail_at(&conn->object, "delay", "delay = %g is %g steps; the limit is %d", time,
                          steps, HC_LONGEST_DELAY);
    if (arbor < conn->delay.count)
        hc_warn_unless_whole_steps(&conn->object, "delay", time);
    conn->delay_steps[arbor] = (int)steps;
    hc_history *history = &conn->pre->history;
    history->depth = hc_max(history->depth, (int)steps + 1);
    return true;
}

bool hc_conn_resolve_delays(hc_conn *conn) {
    static double no_delay[] = {0};
    if (conn->delay.count == 0)
        conn->delay = (hc_array){no_delay, 1};
    if (conn->delay.count != 1 && conn->delay.count != conn->arbors)
        return hc_fail_at(&conn->object, "delay",
                          "delay has %d values, but needs one, or one for each of the %d arbors",
                          conn->delay.count, conn->arbors);
    conn->delay_steps = hc_pool_alloc(&conn->object.column->pool, conn->arbors, sizeof(int));
    bool ok = conn->delay_steps != NULL;
    for (int arbor = 0; ok && arbor < conn->arbors; arbor++)
        ok = resolve_delay(conn, arbor);
    if (conn->channel >= 0 && conn->pre->phase == conn->post->phase)
        conn->pre->history.read_while_written = true;
    return ok;
}

bool hc_conn_add_output(hc_conn *conn, const char *suffix, const hc_weights *weights) {
    if (conn->output.step < 0)
        return true;
    if (conn->outputs.count == 0 &&
        !hc_declare_number(&conn->object, "_nextWrite", HC_FLOAT64, &conn->output.next, 0))
        return false;
    hc_weight_output *output =
        hc_list_new(&conn->object.column->pool, &conn->outputs, sizeof *output);
    if (output)
        *output = (hc_weight_output){suffix, weights};
    return output != NULL;
}

// The floating-point operations of one whole delivery on this rank.
static double delivery_flop(const hc_conn *conn) {
    if (hc_conn_type_of(conn)->flop)
        return hc_conn_type_of(conn)->flop(conn);
    double patch = conn->weights ? (double)conn->weights->patch_size : 0;
    return 2 * (double)hc_shape_size(conn->pre->subdomain.shape) * patch * conn->arbors;
}

void hc_conn_count_passes(hc_conn *conn, int passes) {
    int64_t values = hc_shape_size(conn->pre->subdomain.shape);
    // The ranks divide the weights towards a broadcast layer.
    int sharers = conn->post->domain.replicated ? conn->object.column->grid.slice.size : 1;
    values += conn->weights ? hc_arbor_size(conn->weights) * conn->arbors / sharers : 0;
    conn->object.cost.flop += passes * delivery_flop(conn);
    conn->object.column->profile.streamed += passes * (double)values;
}

void hc_conn_claim_gradient_halo(hc_conn *conn, hc_point halo) {
    conn->gradient_halo = halo;
}

bool hc_reads_gradient_halo(const hc_conn *conn) {
    hc_point halo = conn->gradient_halo;
    return (halo.x > 0 || halo.y > 0 || halo.z > 0) &&
           (conn->pre->needs_gradient || conn->learns_from_halo);
}

hc_tensor hc_gradient_layout(const hc_layer *layer) {
    hc_point halo = {.x = 0};
    HC_EACH (const hc_conn, conn, layer->inputs)
        for (int axis = 0; axis < HC_AXES && hc_reads_gradient_halo(conn); axis++)
            halo.at[axis] = hc_max(halo.at[axis], conn->gradient_halo.at[axis]);
    return hc_tensor_layout(layer->subdomain.shape, halo);
}
