#include "column/layer.h"

enum { MOST_PHASES = 1 << 20, LONGEST_SIDE = 1 << 28 };

const hc_param hc_layer_shape_params[] = {
    HC_INCLUDE(hc_initial_state_params),
    {"broadcastFlag", HC_FIELD(hc_layer, domain.replicated),
     .help = "the layer is 1 x 1 x nf, whatever the column's size"},
    {"nxScale", HC_FIELD(hc_layer, scale_x), .number = 1, HC_ABOVE(0),
     .when = {"broadcastFlag", HC_UNSET}, .help = "width relative to the column"},
    {"nyScale", HC_FIELD(hc_layer, scale_y), .number = 1, HC_ABOVE(0),
     .when = {"broadcastFlag", HC_UNSET}, .help = "height relative to the column"},
    {"nzScale", HC_FIELD(hc_layer, scale_z), .number = 1, .flags = HC_PRINTED_IF_GIVEN, HC_ABOVE(0),
     .when = {"broadcastFlag", HC_UNSET}, .help = "depth relative to the column"},
    {"nf", HC_FIELD(hc_layer, domain.shape.nf), .number = 1, HC_BETWEEN(1, LONGEST_SIDE),
     .help = "features"},
    {"phase", HC_FIELD(hc_layer, phase), HC_BETWEEN(0, MOST_PHASES),
     .help = "layers update in rising order of phase"},
    {"mirrorBCflag", HC_FIELD(hc_layer, mirror), .help = "mirror the layer into its border"},
    {"valueBC", HC_FIELD(hc_layer, border_value), .when = {"mirrorBCflag", HC_UNSET},
     .help = "the value in the border"},
    HC_END,
};

static const hc_choice trigger_behaviors[] = {{"updateOnlyOnTrigger", HC_UPDATE_ON_TRIGGER},
                                              {"resetStateOnTrigger", HC_RESET_ON_TRIGGER},
                                              {"ignore", HC_IGNORE_TRIGGER},
                                              {NULL, 0}};

const hc_param hc_layer_trigger_params[] = {
    {"triggerLayerName", HC_FIELD(hc_layer, trigger.layer),
     .help = "the layer whose updates fire the trigger"},
    {"triggerOffset", HC_FIELD(hc_layer, trigger.offset), .when = {"triggerLayerName", HC_SET},
     .help = "how much earlier the trigger fires"},
    {"triggerBehavior", HC_FIELD(hc_layer, trigger_behavior), .choices = trigger_behaviors,
     .text = "updateOnlyOnTrigger", .when = {"triggerLayerName", HC_SET},
     .help = "what the trigger does"},
    {"triggerResetLayerName", HC_FIELD(hc_layer, reset_source),
     .flags = HC_REQUIRED | HC_MAY_BE_NULL,
     .when = {"triggerBehavior", HC_EQUAL_TO, "resetStateOnTrigger"},
     .help = "the layer that V is reset from; NULL for the trigger layer"},
    HC_END,
};

const hc_param hc_layer_init_params[] = {
    {"InitVType", HC_FIELD(hc_layer, init_v), .family = HC_INIT_V, .text = "ConstantV",
     .help = "how V starts"},
    HC_END,
};

const hc_param hc_layer_channel_params[] = {
    {"channelIndices", HC_FIELD(hc_layer, channel_indices), HC_BETWEEN(-INFINITY, HC_CHANNELS - 1),
     .help = "channels whose coefficient in the summed input is replaced"},
    {"channelCoefficients", HC_FIELD(hc_layer, channel_coefficients),
     .help = "their coefficients, in place of 1, -1, 0, 0, 0"},
    HC_END,
};

const hc_param hc_layer_output_params[] = {
    {"updateGpu", HC_FIELD(hc_object, wants_gpu), .help = "accepted; the layer runs on the CPU"},
    {"sparseLayer", HC_FIELD(hc_layer, sparse),
     .help = "most values are zero: write a sparse file, and deliver only the others"},
    HC_INCLUDE_AT(hc_layer, output, hc_output_time_params),
    HC_END,
};

static bool resolve_side(hc_layer *layer, const char *param, float scale, int column_side,
                         int *side) {
    if (layer->domain.replicated) {
        *side = 1;
        return true;
    }
    float exact = scale * (float)column_side;
    if (exact > LONGEST_SIDE || roundf(exact) < 1 || fabsf(exact - roundf(exact)) > 1e-4F)
        return hc_fail_at(&layer->object, param,
                          "%s = %g of the column's %d gives %g neurons; that must be a whole "
                          "number from 1 to %d",
                          param, scale, column_side, exact, LONGEST_SIDE);
    *side = (int)roundf(exact);
    return true;
}

static bool resolve_shape(hc_layer *layer) {
    hc_shape column = layer->object.column->shape, *shape = &layer->domain.shape;
    shape->nb = column.nb;
    if (!resolve_side(layer, "nxScale", layer->scale_x, column.nx, &shape->nx) ||
        !resolve_side(layer, "nyScale", layer->scale_y, column.ny, &shape->ny) ||
        !resolve_side(layer, "nzScale", layer->scale_z, column.nz, &shape->nz))
        return false;
    if ((int64_t)shape->nx * shape->nf > LONGEST_SIDE)
        return hc_fail_at(&layer->object, "nf", "a row of %d x %d values is above the limit of %d",
                          shape->nx, shape->nf, LONGEST_SIDE);
    return true;
}

static bool resolve_channels(hc_layer *layer) {
    hc_array indices = layer->channel_indices, coefficients = layer->channel_coefficients;
    if (indices.count != coefficients.count)
        return hc_fail_at(&layer->object, "channelCoefficients",
                          "channelIndices has %d values, but channelCoefficients has %d",
                          indices.count, coefficients.count);
    layer->channel_scale[0] = 1;
    layer->channel_scale[1] = -1;
    for (int i = 0; i < indices.count; i++)
        if (indices.values[i] >= 0)
            layer->channel_scale[(int)indices.values[i]] = (float)coefficients.values[i];
    return true;
}

static bool resolve_reset(hc_layer *layer) {
    if (layer->trigger_behavior != HC_RESET_ON_TRIGGER)
        return true;
    if (!layer->reset_source)
        layer->reset_source = layer->trigger.layer;
    // Only its shape matters, and two layers may well be reset from each other.
    hc_layer *source = layer->reset_source;
    if (!resolve_shape(source))
        return false;
    if (!hc_same_element_shape(source->domain.shape, layer->domain.shape))
        return hc_fail_at(&layer->object, "triggerResetLayerName",
                          "it is %s, but %s, which resets it (triggerResetLayerName), is %s",
                          hc_format_shape(layer->domain.shape).text, source->object.name,
                          hc_format_shape(source->domain.shape).text);
    return true;
}

bool hc_layer_resolve(hc_layer *layer) {
    layer->period = layer->last_update = layer->object.column->dt;
    layer->history.depth = 1;
    hc_output_times_resolve(&layer->object, &layer->output);
    return resolve_shape(layer) && resolve_channels(layer) &&
           hc_trigger_resolve(&layer->object, layer->trigger) && resolve_reset(layer);
}

bool hc_layer_is_due(const hc_layer *layer, double time) {
    if (layer->trigger.layer && layer->trigger_behavior == HC_UPDATE_ON_TRIGGER)
        return hc_trigger_fires(layer->trigger, time);
    return layer->period > 0 &&
           hc_is_on_beat(time, layer->last_update, layer->period, layer->object.column->dt);
}

static hc_layer *halo_holder(hc_layer *layer) {
    while (layer->halo_tie)
        layer = layer->halo_tie;
    return layer;
}

void hc_layer_claim_halo(hc_layer *layer, hc_point halo) {
    hc_layer *holder = halo_holder(layer);
    for (int a = 0; a < HC_AXES; a++)
        holder->halo.at[a] = hc_max(holder->halo.at[a], halo.at[a]);
}

void hc_layer_tie_halos(hc_layer *a, hc_layer *b) {
    a = halo_holder(a);
    b = halo_holder(b);
    if (a != b) {
        a->halo_tie = b;
        hc_layer_claim_halo(b, a->halo);
    }
}

void hc_layer_settle_halo(hc_layer *layer) {
    layer->halo = halo_holder(layer)->halo;
}

static hc_tensor *potential_of(hc_object *owner, int level) {
    (void)level;
    return &((hc_layer *)owner)->potential;
}

static hc_tensor *history_of(hc_object *owner, int level) {
    return hc_history_slot(&((hc_layer *)owner)->history, level);
}

static hc_state *declare_field(hc_layer *layer, const char *suffix, int levels,
                               hc_tensor *(*level)(hc_object *, int), unsigned flags) {
    return hc_declare(&layer->object, suffix,
                      (hc_state){.kind = HC_STATE_FIELD,
                                 .flags = flags,
                                 .domain = layer->domain,
                                 .levels = levels,
                                 .level = level});
}

// Entries are loaded in this order, so the activity has the last word on slot 0.
static bool declare_state(hc_layer *layer) {
    hc_object *object = &layer->object;
    int depth = layer->history.depth;
    if (layer->fills_border)
        layer->stored_border = declare_field(layer, "_DelaysWithBorder", depth, history_of,
                                             HC_STATE_OURS | HC_STATE_WITH_HALO);
    return (!layer->fills_border || layer->stored_border) &&
           declare_field(layer, "_Delays", depth, history_of, HC_STATE_INITIAL) &&
           declare_field(layer, "_A", 1, history_of, HC_STATE_INITIAL) &&
           (!layer->init_v || declare_field(layer, "_V", 1, potential_of, HC_STATE_INITIAL)) &&
           (layer->period == 0 ||
            hc_declare_number(object, "_lastUpdateTime", HC_FLOAT64, &layer->last_update, 0)) &&
           hc_declare_number(object, "_nextWrite", HC_FLOAT64, &layer->output.next, 0);
}

bool hc_layer_allocate(hc_layer *layer) {
    hc_column *column = layer->object.column;
    hc_pool *pool = &column->pool;
    layer->tile = hc_tile_of(&column->grid, layer->domain);
    hc_shape shape = layer->tile.shape;
    if (!hc_history_create(&layer->history, pool, shape, layer->halo) ||
        (layer->init_v && !hc_tensor_create(&layer->potential, pool, shape, (hc_point){.x = 0})))
        return false;
    layer->halo_plan = hc_halo_plan_create(pool, &column->grid, layer->domain,
                                           hc_published(layer, 0), layer->mirror);
    return layer->halo_plan && declare_state(layer);
}

void hc_layer_fill_halo(hc_layer *layer, hc_tensor *activity) {
    // Buffers start as zeros, and nothing else writes outside the layer.
    if (layer->border_value != 0 && !layer->fills_border)
        hc_halo_fill_outside(layer->halo_plan, activity, layer->border_value);
    hc_halo_exchange(layer->halo_plan, activity);
}
