// The stages that take a column from its parameters to time 0.
#include "column/interface/column.h"

#include "base/limits.h"
#include "base/log.h"
#include "column/interface/conn.h"
#include "column/step/tiles.h"

#include <stdlib.h>

static bool check_methods(hc_object *object) {
    HC_EACH (const hc_binding, binding, object->bindings) {
        hc_method *method =
            binding->param->kind == HC_METHOD ? *(hc_method **)binding->field : NULL;
        if (method && method->type->check && !method->type->check(method, object))
            return false;
    }
    return true;
}

static bool resolve_family(hc_object *object) {
    switch (object->type->family) {
    case HC_LAYER:
        return hc_layer_resolve((hc_layer *)object);
    case HC_CONNECTION:
        return hc_conn_resolve_layers((hc_conn *)object);
    case HC_PROBE: {
        hc_probe *probe = (hc_probe *)object;
        return hc_trigger_resolve(object, probe->trigger) &&
               (!probe->target || hc_resolve(&probe->target->object));
    }
    default:
        return true;
    }
}

static bool refuse_loop(const hc_object *object) {
    hc_buffer names = {0};
    HC_EACH (const hc_object, other, object->column->objects)
        if (other->resolution == HC_RESOLVING && other->type->family == object->type->family)
            hc_buffer_format(&names, "%s%s", names.size ? ", " : "", other->name);
    hc_object_error(object, NULL, "it depends on itself through %s, in a loop among: %s",
                    object->type->family == HC_LAYER ? "triggerLayerName" : "the groups it names",
                    hc_buffer_text(&names));
    hc_buffer_free(&names);
    return false;
}

bool hc_resolve(hc_object *object) {
    if (object->is_broken)
        return hc_fail_after(object);
    if (object->resolution != HC_UNRESOLVED)
        return object->resolution == HC_RESOLVED || refuse_loop(object);
    if (object->column->resolving == HC_LONGEST_CHAIN)
        return hc_fail_at(object, NULL,
                          "it ends a chain of groups that each name the next; the limit is %d",
                          HC_LONGEST_CHAIN);
    object->resolution = HC_RESOLVING;
    object->column->resolving++;
    bool ok = resolve_family(object) && (!object->type->resolve || object->type->resolve(object)) &&
              check_methods(object) &&
              (object->type->family != HC_CONNECTION || hc_conn_resolve_delays((hc_conn *)object));
    object->resolution = HC_RESOLVED;
    object->column->resolving--;
    if (ok || !hc_note_mistake(object))
        return ok;
    hc_spread_breakage(object);
    return hc_fail_after(object);
}

static bool link_layers(hc_column *column) {
    HC_EACH (hc_layer, layer, column->layers)
        hc_layer_settle_halo(layer);
    if (column->layers.count > 0)
        qsort(column->layers.items, (size_t)column->layers.count, sizeof(void *),
              hc_compare_layers);
    bool ok = true;
    HC_EACH (hc_conn, conn, column->conns)
        if (conn->channel >= 0 && conn->post->channel_scale[conn->channel] != 0)
            ok = ok && hc_list_add(&column->pool, &conn->post->inputs, conn);
    HC_EACH (hc_probe, probe, column->probes)
        if (probe->target)
            ok = ok && hc_list_add(&column->pool, &probe->target->probes, probe);
    HC_EACH (hc_layer, layer, column->layers)
        ok = ok && (!hc_layer_type_of(layer)->check || hc_layer_type_of(layer)->check(layer) ||
                    hc_note_mistake(&layer->object));
    return ok && !hc_has_broken_groups(column);
}

bool hc_column_resolve(hc_column *column) {
    column->kernels = hc_kernels_choose();
    if (!column->kernels || !hc_resolve(&column->object))
        return false;
    HC_EACH (hc_object, object, column->objects)
        if (object->is_broken)
            hc_spread_breakage(object);
    bool gpu_wanted = false;
    HC_EACH (hc_object, object, column->objects) {
        if (!hc_resolve(object) && !hc_note_mistake(object))
            return false;
        gpu_wanted |= object->wants_gpu;
        object->wants_gpu = false;
    }
    if (gpu_wanted)
        hc_info("receiveGpu and updateGpu have no effect: this build runs on the CPU.");
    return !hc_has_broken_groups(column) && link_layers(column);
}

static bool allocate_object(hc_object *object) {
    hc_family family = object->type->family;
    return ((family != HC_LAYER || hc_layer_allocate((hc_layer *)object)) &&
            (family != HC_PROBE || hc_probe_allocate((hc_probe *)object)) &&
            (!object->type->allocate || object->type->allocate(object))) ||
           hc_blame(object, NULL);
}

static bool allocate_workspace(hc_column *column) {
    hc_shape drive = {.nb = 1, .nz = 1, .ny = 1, .nx = 1, .nf = 1};
    HC_EACH (const hc_layer, layer, column->layers) {
        int planes = hc_max(1, hc_layer_type_of(layer)->separate_channels);
        drive.nx = hc_max(drive.nx, planes * (int)hc_tile_capacity(layer));
    }
    column->drives = hc_pool_alloc(&column->pool, column->threads, sizeof(hc_tensor));
    bool ok = column->drives != NULL;
    for (int thread = 0; ok && thread < column->threads; thread++)
        ok = hc_tensor_create(&column->drives[thread], &column->pool, drive, (hc_point){.x = 0});
    return ok;
}

bool hc_column_allocate(hc_column *column, int threads) {
    column->threads = threads;
    bool ok = hc_declare_number(&column->object, "_nextProgressTime", HC_FLOAT64,
                                &column->next_progress, 0);
    HC_EACH (hc_object, object, column->objects)
        ok = ok && allocate_object(object);
    return hc_agree(column->grid.all, ok && allocate_workspace(column));
}

static void set_first_activity(hc_layer *layer) {
    const hc_layer_type *type = hc_layer_type_of(layer);
    if (!type->load && !type->starts_silent && (type->activate || layer->potential_owner))
        hc_activate_tiles(layer);
}

static bool initialize_object(hc_object *object) {
    hc_method *init_v = object->type->family == HC_LAYER ? ((hc_layer *)object)->init_v : NULL;
    return (!init_v || init_v->type->apply(init_v, object)) &&
           (!object->type->initialize || object->type->initialize(object));
}

bool hc_column_initialize(hc_column *column) {
    HC_EACH (hc_object, object, column->objects) {
        if (!hc_agree(column->grid.all, initialize_object(object)))
            return false;
        if (object->type->family == HC_LAYER)
            set_first_activity((hc_layer *)object);
    }
    HC_EACH (hc_layer, layer, column->layers) {
        // One that stands before the layer that it borrows from has seen no potential yet.
        if (layer->potential_owner && layer->potential_owner->object.index > layer->object.index)
            set_first_activity(layer);
        hc_layer_note_departures(layer);
    }
    return true;
}

// What was published before time 0 is zero, border and all.
static void rebuild_halos(hc_layer *layer) {
    const hc_column *column = layer->object.column;
    for (int slot = 0; slot < layer->history.depth; slot++) {
        hc_tensor *activity = hc_history_slot(&layer->history, slot);
        if (slot <= column->step)
            hc_layer_fill_halo(layer, activity);
        else
            hc_halo_exchange(layer->halo_plan, activity);
    }
}

bool hc_column_prepare(hc_column *column) {
    bool ok = true;
    HC_EACH (hc_object, object, column->objects)
        ok = ok && (!object->type->restore || object->type->restore(object));
    if (!hc_agree(column->grid.all, ok))
        return false;
    HC_EACH (hc_conn, conn, column->conns)
        if (column->step == 0 && hc_conn_type_of(conn)->normalize)
            hc_conn_type_of(conn)->normalize(conn);
    HC_EACH (hc_conn, conn, column->conns)
        if (conn->weights)
            hc_weights_refresh(conn->weights, column->kernels);
    HC_EACH (hc_layer, layer, column->layers)
        rebuild_halos(layer);
    if (column->resuming)
        hc_restore_probes(column);
    return true;
}
