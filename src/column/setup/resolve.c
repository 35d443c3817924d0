// The first stage of set-up: checks the groups against each other, and links them.
#include "base/limits.h"
#include "base/log.h"
#include "column/interface/conn.h"
#include "column/interface/probe.h"

#include <stdlib.h>

// A trainer and an energy probe find their parts by looking through the column.
static bool may_depend_on(const hc_object *object, hc_family family) {
    bool sums =
        object->type->family == HC_PROBE && hc_probe_type_of((const hc_probe *)object)->sums_terms;
    return object->type->family == HC_TRAINER ||
           (sums && (family == HC_PROBE || family == HC_COLUMN));
}

static void add_to_stack(hc_object **top, hc_object *object) {
    object->is_broken = true;
    object->next_broken = *top;
    *top = object;
}

// Breaks all that name a broken group, directly or through others. It keeps a stack of its own,
// since a chain may be as long as the file.
static void spread_breakage(hc_object *broken) {
    hc_column *column = broken->column;
    hc_object *top = NULL;
    add_to_stack(&top, broken);
    while (top) {
        const hc_object *cause = top;
        top = top->next_broken;
        HC_EACH (hc_object, object, cause->named_by)
            if (!object->is_broken)
                add_to_stack(&top, object);
        hc_family family = cause->type->family;
        if (column->broken_families & 1U << family)
            continue;
        column->broken_families |= 1U << family;
        HC_EACH (hc_object, object, column->objects)
            if (!object->is_broken && may_depend_on(object, family))
                add_to_stack(&top, object);
    }
}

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
    spread_breakage(object);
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
            spread_breakage(object);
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
