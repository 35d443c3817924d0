#include "column/interface/layer.h"

#include "column/step/threads.h"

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

int64_t hc_row_start(const hc_layer *layer, const hc_row *row) {
    hc_shape whole = layer->domain.shape;
    hc_box subdomain = layer->subdomain;
    int64_t slice =
        (int64_t)(subdomain.first_element + row->element) * whole.nz + subdomain.origin.z + row->z;
    return ((slice * whole.ny + subdomain.origin.y + row->y) * whole.nx + subdomain.origin.x +
            row->x) *
           whole.nf;
}

bool hc_layer_is_due(const hc_layer *layer, double time) {
    if (updates_on_trigger(layer))
        return hc_trigger_fires(layer->root_trigger, time);
    return layer->period > 0 &&
           hc_is_on_beat(time, layer->last_update, layer->period, layer->object.column->dt);
}

static hc_layer *halo_holder(hc_layer *layer) {
    for (; layer->halo_tie; layer = layer->halo_tie)
        if (layer->halo_tie->halo_tie) // keeps the paths short
            layer->halo_tie = layer->halo_tie->halo_tie;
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

// Buffers start as zeros, and unless they are lent nothing else writes outside the layer.
static void fill_outside(const hc_layer *layer, hc_tensor *activity) {
    if ((layer->border_value != 0 || layer->history.is_lent) && !layer->fills_border)
        hc_halo_fill_outside(layer->halo_plan, activity, layer->border_value);
}

void hc_layer_start_halo(hc_layer *layer) {
    hc_await_halo(layer->object.column);
    fill_outside(layer, hc_history_newest(&layer->history));
    hc_halo_start(layer->halo_plan, hc_history_newest(&layer->history));
    layer->object.column->halo_in_flight = layer;
}

void hc_await_halo(hc_column *column) {
    hc_layer *layer = column->halo_in_flight;
    if (!layer)
        return;
    hc_cost *before = hc_charge(&column->profile, &layer->object.cost);
    hc_halo_finish(layer->halo_plan, hc_history_newest(&layer->history));
    hc_charge(&column->profile, before);
    column->halo_in_flight = NULL;
}

void hc_layer_fill_halo(hc_layer *layer, hc_tensor *activity) {
    fill_outside(layer, activity);
    hc_halo_exchange(layer->halo_plan, activity);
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

hc_row hc_row_at(hc_layer *layer, int64_t index) {
    hc_shape shape = layer->subdomain.shape;
    hc_row row = {.kernels = layer->object.column->kernels,
                  .element = (int)(index / shape.ny / shape.nz),
                  .z = (int)(index / shape.ny % shape.nz),
                  .y = (int)(index % shape.ny),
                  .count = (int64_t)shape.nx * shape.nf,
                  .index = index};
    hc_point_row_at_data(layer, &row);
    return row;
}

static void take_rows(void *context, int64_t first, int64_t end, int thread) {
    const hc_row_pass *loop = context;
    for (int64_t index = first; index < end; index++) {
        hc_row row = hc_row_at(loop->layer, index);
        row.thread = thread;
        loop->work(loop->context, &row);
    }
}

void hc_for_each_row(hc_layer *layer, hc_row_work *work, void *context) {
    layer->object.column->profile.streamed += 2 * (double)hc_shape_size(layer->subdomain.shape);
    hc_parallel_for(layer->object.column, hc_row_count(layer->subdomain.shape), take_rows,
                    &(hc_row_pass){layer, work, context});
}

void hc_pass_over_box(void *pass, hc_box box, int thread) {
    const hc_row_pass *self = pass;
    hc_box own = self->layer->subdomain;
    box.origin = hc_point_minus(box.origin, own.origin);
    for (int b = box.first_element; b < hc_end_element(box); b++) {
        for (int64_t i = 0; i < (int64_t)box.shape.nz * box.shape.ny; i++) {
            hc_point at = hc_start_of_row(box, i);
            hc_row row = {
                self->layer->object.column->kernels,  b - own.first_element, at.z,     at.y,
                (int64_t)box.shape.nx * own.shape.nf, .thread = thread,      .x = at.x};
            hc_point_row_at_data(self->layer, &row);
            self->work(self->context, &row);
        }
    }
}
