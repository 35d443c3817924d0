#include "column/mistakes.h"

#include "column/probe.h"

#include <string.h>

void hc_mistakes_add(hc_mistakes *mistakes) {
    bool is_new = !mistakes->is_follow_on && hc_error_pending();
    HC_EACH (const char, message, mistakes->messages)
        is_new = is_new && strcmp(message, hc_error_message()) != 0;
    char *kept = is_new ? hc_pool_format(&mistakes->pool, "%s", hc_error_message()) : NULL;
    if (kept)
        hc_list_add(&mistakes->pool, &mistakes->messages, kept);
    mistakes->is_follow_on = false;
    hc_error_clear();
}

bool hc_note_mistake(hc_object *object) {
    if (!object->column->mistakes)
        return false;
    hc_mistakes_add(object->column->mistakes);
    object->is_broken = true;
    return true;
}

bool hc_fail_after(const hc_object *broken) {
    broken->column->mistakes->is_follow_on = true;
    return hc_fail("%s has a mistake", broken->name);
}

bool hc_has_broken_groups(const hc_column *column) {
    HC_EACH (const hc_object, object, column->objects)
        if (object->is_broken)
            return true;
    return column->object.is_broken;
}

static bool names(const hc_object *object, const hc_object *other) {
    HC_EACH (const hc_binding, binding, object->bindings) {
        hc_param_kind kind = binding->param->kind;
        if (kind >= HC_LAYER_NAME && kind <= HC_PROBE_NAME &&
            *(const hc_object **)binding->field == other)
            return true;
    }
    return false;
}

// A trainer and an energy probe find their parts by looking through the column.
static bool may_depend_on(const hc_object *object, const hc_object *other) {
    hc_family family = object->type->family, others = other->type->family;
    bool sums = family == HC_PROBE && hc_probe_type_of((const hc_probe *)object)->sums_terms;
    return family == HC_TRAINER || (sums && (others == HC_PROBE || others == HC_COLUMN)) ||
           names(object, other);
}

static void break_dependents(const hc_object *broken) {
    HC_EACH (hc_object, object, broken->column->objects) {
        if (!object->is_broken && may_depend_on(object, broken)) {
            object->is_broken = true;
            break_dependents(object);
        }
    }
}

void hc_spread_breakage(hc_column *column) {
    HC_EACH (const hc_object, object, column->objects)
        if (object->is_broken)
            break_dependents(object);
}
