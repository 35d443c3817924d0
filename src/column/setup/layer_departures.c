// The faults of PetaVision that can touch a layer of any type.
#include "column/interface/conn.h"

static bool holds_nonzero_potential(const hc_layer *layer) {
    const hc_tensor *potential = &layer->potential_owner->potential;
    const float *values = hc_tensor_read(potential);
    bool found = false;
    for (int64_t i = 0, count = hc_shape_size(potential->shape); !found && i < count; i++)
        found = values[i] != 0;
    return hc_any(layer->object.column->grid.all, found);
}

static bool waits_for_halos(const hc_layer *layer) {
    HC_EACH (const hc_conn, conn, layer->inputs)
        if (hc_layer_has_halo(conn->pre))
            return true;
    return false;
}

static bool can_rest(const hc_layer *layer) {
    return layer->period == 0 || layer->period > layer->object.column->dt ||
           (layer->trigger.layer && layer->trigger_behavior == HC_UPDATE_ON_TRIGGER &&
            can_rest(layer->trigger.layer));
}

static void note_split(const hc_layer *layer) {
    const hc_object *object = &layer->object;
    const hc_layer *original = layer->original;
    if (layer->domain.replicated)
        hc_note_departure(object, "broadcastFlag",
                          "gives a broadcast layer a pixel for each rank along x and y");
    if (original && original->phase == layer->phase && original->object.index < object->index &&
        waits_for_halos(original))
        hc_note_departure(object, "originalLayerName",
                          "can update a layer before an earlier one of its phase, if that one "
                          "waits for a border from another rank");
}

void hc_layer_note_departures(const hc_layer *layer) {
    const hc_object *object = &layer->object;
    const hc_layer_type *type = hc_layer_type_of(layer);
    const hc_layer *owner = layer->potential_owner;
    if (layer->border_value != 0 && hc_layer_has_halo(layer) && !type->load && !layer->fills_border)
        hc_note_departure(object, "valueBC", "reads valueBC but leaves the border at 0");
    if (layer->period == 0 && layer->init_v && layer->mirror && hc_layer_has_halo(layer) &&
        object->column->resuming)
        hc_note_departure(object, "mirrorBCflag",
                          "loses the mirrored border of a ConstantLayer when it resumes");
    if (owner && owner->object.index > object->index && !type->starts_silent &&
        !object->column->resuming && holds_nonzero_potential(layer))
        hc_note_departure(object, "originalLayerName",
                          "shows 0 at time 0 in a layer that stands before its original");
    if (layer->sparse && layer->history.depth > 1 && can_rest(layer))
        hc_note_departure(object, "sparseLayer",
                          "takes an older step's active neurons while a sparse layer that is read "
                          "with a delay does not update");
    if (object->column->grid.slice.size > 1)
        note_split(layer);
}
