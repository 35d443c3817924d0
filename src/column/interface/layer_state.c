// A layer's memory, and what a checkpoint holds of it.
#include "column/interface/layer.h"

static hc_tensor *history_of(hc_object *owner, int level) {
    return hc_history_slot(&((hc_layer *)owner)->history, level);
}

static hc_state *declare_history(hc_layer *layer, const char *suffix, int levels, unsigned flags) {
    return hc_declare(&layer->object, suffix,
                      (hc_state){.kind = HC_STATE_FIELD,
                                 .flags = flags,
                                 .domain = layer->domain,
                                 .levels = levels,
                                 .level = history_of});
}

static bool add_field(hc_layer *layer, const char *suffix, hc_tensor *field, unsigned flags) {
    return hc_tensor_create(field, &layer->object.column->pool, layer->subdomain.shape,
                            (hc_point){.x = 0}) &&
           hc_declare(&layer->object, suffix,
                      (hc_state){.kind = HC_STATE_FIELD,
                                 .flags = HC_STATE_INITIAL | flags,
                                 .data = field,
                                 .domain = layer->domain,
                                 .levels = 1});
}

bool hc_layer_add_field(hc_layer *layer, const char *suffix, hc_tensor *field) {
    return add_field(layer, suffix, field, 0);
}

// Whether anything but connections and a trainer may want its values. Whoever has a layer write a
// file may look for it in a checkpoint too.
static bool is_watched(const hc_layer *layer) {
    HC_EACH (const hc_object, other, layer->object.named_by)
        if (other->type->family != HC_CONNECTION && other->type->family != HC_TRAINER)
            return true;
    return layer->output.step >= 0 || layer->object.column->shows_potentials ||
           layer->history.depth > 1 || layer->history.read_while_written ||
           strcmp(layer->init_v->type->type.keyword, "ZeroV") != 0;
}

static bool allocate_potential(hc_layer *layer) {
    if (!layer->can_spare_potential || is_watched(layer))
        return add_field(layer, "_V", &layer->potential,
                         hc_layer_type_of(layer)->forgets_potential ? HC_STATE_OURS : 0);
    layer->potential = *hc_history_newest(&layer->history);
    return true;
}

// Entries are loaded in this order, so the activity has the last word on slot 0.
static bool declare_activity(hc_layer *layer) {
    int depth = layer->history.depth;
    unsigned flags =
        HC_STATE_INITIAL | (layer->can_spare_activity && depth == 1 ? HC_STATE_OURS : 0);
    unsigned shallow = layer->history.may_be_stored_shallow ? HC_STATE_SHALLOW : 0;
    bool stores_border = layer->fills_border && hc_layer_has_halo(layer);
    if (stores_border)
        layer->stored_border =
            declare_history(layer, "_DelaysWithBorder", depth, HC_STATE_OURS | HC_STATE_WITH_HALO);
    return (!stores_border || layer->stored_border) &&
           declare_history(layer, "_Delays", depth, flags | shallow) &&
           (hc_layer_type_of(layer)->saves_only_delays || declare_history(layer, "_A", 1, flags));
}

static bool declare_state(hc_layer *layer) {
    hc_object *object = &layer->object;
    return (layer->history.is_lent || declare_activity(layer)) &&
           (!layer->init_v || allocate_potential(layer)) &&
           (layer->period == 0 ||
            hc_declare_number(object, "_lastUpdateTime", HC_FLOAT64, &layer->last_update, 0)) &&
           hc_declare_number(object, "_nextWrite", HC_FLOAT64, &layer->output.next, 0);
}

bool hc_layer_allocate(hc_layer *layer) {
    hc_column *column = layer->object.column;
    hc_pool *pool = &column->pool;
    if (layer->read_beside && column->grid.slice.size > 1)
        return hc_fail_at(&layer->object, "broadcastFlag",
                          "its pixel lies on one rank, but %s needs it on all; give both the same "
                          "broadcastFlag, or divide the ranks with -batchwidth alone",
                          layer->read_beside->object.name);
    layer->history.is_lent =
        layer->can_spare_activity && layer->feeds_only_its_network && !is_watched(layer);
    if (!hc_history_create(&layer->history, pool, layer->subdomain.shape, layer->halo))
        return false;
    layer->halo_plan = hc_halo_plan_create(pool, &column->grid, layer->domain,
                                           hc_published(layer, 0), hc_border_of(layer));
    return layer->halo_plan && declare_state(layer);
}
