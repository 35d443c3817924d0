#include "app/accelerate/accelerate.h"

#include "app/accelerate/conversion.h"

static bool is_redundant(const hc_param *param) {
    return param->flags & HC_FIXED || (param->flags & HC_UNPRINTED && param->derived);
}

// Settings that the group never read, or that only repeat what follows from others, stay behind.
static bool copy_group(hc_document *document, const hc_object *object) {
    hc_group *group =
        hc_add_group(document, (hc_group){object->type->keyword, object->name, object->where});
    HC_EACH (const hc_setting, setting, object->settings) {
        const hc_binding *binding = hc_find_binding(object, setting->name);
        if (group && binding && !is_redundant(binding->param))
            hc_group_set(document->pool, group, *setting);
    }
    return !hc_error_pending();
}

static bool copy_groups(hc_conversion *c) {
    bool ok = copy_group(c->document, &c->old->object);
    HC_EACH (const hc_object, object, c->old->objects)
        ok = ok && copy_group(c->document, object);
    return ok;
}

// Lists the reason of a stage that has failed, so that the next may add its own.
static bool passes(bool succeeded, hc_mistakes *refusals) {
    if (succeeded && !hc_error_pending())
        return true;
    hc_mistakes_add(refusals);
    return false;
}

static bool find_loops(hc_conversion *c, hc_mistakes *refusals) {
    hc_pool *pool = c->document->pool;
    bool ok = true;
    HC_EACH (const hc_layer, layer, c->old->layers) {
        if (hc_is_lca_layer(layer)) {
            hc_loop *loop = hc_list_new(pool, &c->loops, sizeof *loop);
            ok &= passes(loop && hc_recognise_loop(layer, pool, loop), refusals);
        }
    }
    return ok && passes(c->loops.count > 0 ||
                            hc_fail_at(&c->old->object, NULL, "there is no LCA layer to convert"),
                        refusals);
}

static bool convert_times(hc_conversion *c, hc_mistakes *refusals) {
    if (!passes(hc_find_period(c), refusals))
        return false;
    bool ok = passes(hc_convert_times(c, &c->old->object), refusals);
    HC_EACH (const hc_object, object, c->old->objects)
        ok &= passes(hc_convert_times(c, object), refusals);
    return ok;
}

bool hc_accelerate(const hc_column *old, hc_document *document, hc_buffer *notes,
                   hc_mistakes *refusals) {
    hc_conversion c = {old, document, notes};
    if (!find_loops(&c, refusals) || !passes(copy_groups(&c), refusals) ||
        !convert_times(&c, refusals) || !passes(hc_order_phases(&c), refusals))
        return false;
    bool ok = true;
    HC_EACH (const hc_loop, loop, c.loops)
        ok &= passes(hc_rewrite_loop(&c, loop), refusals);
    HC_EACH (const hc_probe, probe, old->probes)
        ok &= passes(hc_rewrite_probe(&c, probe), refusals);
    return ok;
}

bool hc_can_accelerate(const hc_column *old) {
    hc_mistakes refusals = {0};
    HC_SCOPED(hc_buffer) notes = {0};
    bool can = hc_accelerate(old, &(hc_document){.pool = &refusals.pool}, &notes, &refusals);
    hc_pool_free(&refusals.pool);
    return can;
}
