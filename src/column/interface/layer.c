#include "column/interface/layer.h"

static bool resolve_side(hc_layer *layer, const char *param, float scale, int column_side,
                         int *side) {
    if (layer->domain.replicated) {
        *side = 1;
        return true;
    }
    // The scale is a float, so a third of a long side is a little off.
    double exact = (double)scale * column_side, slack = 1e-4 + fmin(0.01, exact * FLT_EPSILON / 2);
    if (exact > HC_LONGEST_SIDE || round(exact) < 1 || fabs(exact - round(exact)) > slack)
        return hc_fail_at(&layer->object, param,
                          "%s = %g of the column's %d gives %.9g neurons; that must be a whole "
                          "number from 1 to %d",
                          param, scale, column_side, exact, HC_LONGEST_SIDE);
    *side = (int)round(exact);
    return true;
}

static bool resolve_shape(hc_layer *layer) {
    hc_shape column = layer->object.column->shape, *shape = &layer->domain.shape;
    shape->nb = column.nb;
    if (!resolve_side(layer, "nxScale", layer->scale_x, column.nx, &shape->nx) ||
        !resolve_side(layer, "nyScale", layer->scale_y, column.ny, &shape->ny) ||
        !resolve_side(layer, "nzScale", layer->scale_z, column.nz, &shape->nz))
        return false;
    if ((int64_t)shape->nx * shape->nf > HC_LONGEST_SIDE)
        return hc_fail_at(&layer->object, "nf", "a row of %d x %d values is above the limit of %d",
                          shape->nx, shape->nf, HC_LONGEST_SIDE);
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
    int separate = hc_layer_type_of(layer)->separate_channels;
    for (int channel = 0; separate > 0 && channel < HC_CHANNELS; channel++)
        layer->channel_scale[channel] = channel < separate ? 1 : 0;
    for (int i = 0; i < indices.count; i++)
        if (indices.values[i] >= 0)
            layer->channel_scale[(int)indices.values[i]] = (float)coefficients.values[i];
    return true;
}

void hc_layer_read_beside(const hc_layer *layer, hc_layer *other) {
    if (layer->domain.replicated && !other->domain.replicated)
        other->read_beside = layer;
}

// Only shapes matter, and two layers may well be reset from each other, or mask each other.
bool hc_layer_match(hc_layer *layer, const char *param, hc_layer *other, int features) {
    if (!resolve_shape(other))
        return false;
    hc_shape wanted = layer->domain.shape, found = other->domain.shape;
    wanted.nf = features > 0 ? features : found.nf;
    hc_layer_read_beside(layer, other);
    return hc_same_element_shape(found, wanted) ||
           hc_fail_at(&layer->object, param, "it is %s, so %s (%s) must be %s, but that is %s",
                      hc_format_shape(layer->domain.shape).text, other->object.name, param,
                      hc_format_shape_against(wanted, found).text,
                      hc_format_shape_against(found, wanted).text);
}

void hc_layer_keep_published(hc_layer *source, int steps_ago, int phase) {
    source->history.depth = hc_max(source->history.depth, steps_ago + 1);
    source->history.read_while_written |= source->phase == phase;
}

static bool resolve_reset(hc_layer *layer) {
    if (layer->trigger_behavior != HC_RESET_ON_TRIGGER)
        return true;
    if (!layer->init_v)
        return hc_fail_at(&layer->object, "triggerBehavior",
                          "triggerBehavior = \"resetStateOnTrigger\" resets V, but a %s has no V "
                          "of its own",
                          layer->object.type->keyword);
    if (!layer->reset_source)
        layer->reset_source = layer->trigger.layer;
    return hc_layer_match(layer, "triggerResetLayerName", layer->reset_source,
                          layer->domain.shape.nf);
}

static bool find_potential(hc_layer *layer) {
    hc_object *object = &layer->object;
    hc_layer *owner = layer;
    for (int links = 0; hc_layer_type_of(owner)->borrows_potential; links++) {
        if (links == object->column->layers.count)
            return hc_fail_at(object, "originalLayerName",
                              "originalLayerName leads into a loop through %s, and to no V",
                              owner->object.name);
        owner = owner->potential_owner ? owner->potential_owner : owner->original;
    }
    layer->potential_owner = owner->init_v ? owner : NULL;
    if (owner == layer)
        return true;
    if (!owner->init_v)
        return hc_fail_at(object, "originalLayerName",
                          "originalLayerName must lead to a layer with a V, but %s is a %s",
                          owner->object.name, owner->object.type->keyword);
    return hc_layer_match(layer, "originalLayerName", layer->original, layer->domain.shape.nf);
}

static bool updates_on_trigger(const hc_layer *layer) {
    return layer->trigger.layer && layer->trigger_behavior == HC_UPDATE_ON_TRIGGER;
}

static bool resolve_trigger(hc_layer *layer) {
    hc_trigger own = layer->root_trigger = layer->trigger;
    if (!hc_trigger_resolve(&layer->object, own))
        return false;
    if (own.layer && updates_on_trigger(own.layer))
        layer->root_trigger = (hc_trigger){own.layer->root_trigger.layer,
                                           own.offset + own.layer->root_trigger.offset};
    return true;
}

bool hc_layer_resolve(hc_layer *layer) {
    hc_object *object = &layer->object;
    layer->period = layer->last_update = object->column->dt;
    layer->history.depth = hc_max(layer->history.depth, 1);
    hc_output_times_resolve(object, &layer->output);
    if (layer->original == layer)
        return hc_fail_at(object, "originalLayerName", "originalLayerName names the layer itself");
    if (layer->periodic && (layer->mirror || layer->border_value != 0))
        return hc_fail_at(object, "periodicBCflag",
                          "periodicBCflag and %s both fill the border; keep one of them",
                          layer->mirror ? "mirrorBCflag" : "valueBC");
    return resolve_shape(layer) && resolve_channels(layer) && find_potential(layer) &&
           resolve_trigger(layer) && resolve_reset(layer);
}

int hc_compare_layers(const void *a, const void *b) {
    const hc_layer *first = *(hc_layer *const *)a, *second = *(hc_layer *const *)b;
    return first->phase != second->phase ? first->phase - second->phase
                                         : first->object.index - second->object.index;
}

bool hc_layer_is_due(const hc_layer *layer, double time) {
    if (updates_on_trigger(layer))
        return hc_trigger_fires(layer->root_trigger, time);
    return layer->period > 0 &&
           hc_is_on_beat(time, layer->last_update, layer->period, layer->object.column->dt);
}

bool hc_trigger_resolve(const hc_object *owner, hc_trigger trigger) {
    if (!trigger.layer)
        return true;
    hc_object *source = &trigger.layer->object;
    if (source == owner)
        return hc_fail_at(owner, "triggerLayerName", "triggerLayerName names the layer itself");
    if (!hc_resolve(source))
        return false;
    if (trigger.layer->period == 0)
        return hc_fail_at(owner, "triggerLayerName",
                          "triggerLayerName = \"%s\" names a %s, which never updates", source->name,
                          source->type->keyword);
    hc_warn_unless_whole_steps(owner, "triggerOffset", trigger.offset);
    return true;
}

bool hc_trigger_fires(hc_trigger trigger, double time) {
    return hc_layer_is_due(trigger.layer, time + trigger.offset);
}
