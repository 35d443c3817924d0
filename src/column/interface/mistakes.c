#include "column/interface/mistakes.h"

#include "column/interface/probe.h"

void hc_mistakes_add(hc_mistakes *mistakes) {
    bool is_new = !mistakes->is_follow_on && hc_error_pending() &&
                  !hc_index_find(&mistakes->known, hc_error_message());
    char *kept = is_new ? hc_pool_format(&mistakes->pool, "%s", hc_error_message()) : NULL;
    if (kept && hc_index_add(&mistakes->pool, &mistakes->known, kept, kept))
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

// A stack of its own, since a chain may be as long as the file.
void hc_spread_breakage(hc_object *broken) {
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
