#include "column/interface/column.h"

#include "base/log.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_GUESSES = 100 };

void hc_column_free(hc_column *column) {
    if (!column)
        return;
    HC_EACH (hc_object, object, column->objects)
        if (object->type->release)
            object->type->release(object);
    hc_grid_free(&column->grid);
    hc_pool_free(&column->pool);
    free(column);
}

hc_object *hc_column_add(hc_column *column, const hc_type *type, const char *name) {
    hc_object *object = hc_list_new(&column->pool, &column->objects, type->size);
    if (!object)
        return NULL;
    *object =
        (hc_object){.type = type, .column = column, .name = name, .index = column->objects.count};
    if (!hc_index_add(&column->pool, &column->objects_by_name, name, object))
        return NULL;
    hc_list *family = type->family == HC_LAYER        ? &column->layers
                      : type->family == HC_CONNECTION ? &column->conns
                      : type->family == HC_PROBE      ? &column->probes
                                                      : NULL;
    return !family || hc_list_add(&column->pool, family, object) ? object : NULL;
}

hc_object *hc_column_find(const hc_column *column, const char *name, hc_family family) {
    hc_object *found = hc_index_find(&column->objects_by_name, name);
    if (found && found->is_broken) {
        hc_fail_after(found);
        return NULL;
    }
    if (found && found->type->family == family)
        return found;
    if (found) {
        hc_error_set("\"%s\" is a %s, not a %s", name, found->type->keyword,
                     hc_family_name(family));
        return NULL;
    }
    hc_guess guess = {.word = name};
    // Each guess looks at every name, which a list of thousands of mistakes cannot afford.
    if (!column->mistakes || column->mistakes->messages.count < MOST_GUESSES)
        HC_EACH (const hc_object, object, column->objects)
            if (object->type->family == family)
                hc_guess_offer(&guess, object->name);
    hc_error_set("there is no %s \"%s\"%s", hc_family_name(family), name, hc_guess_hint(&guess));
    return NULL;
}

uint32_t hc_column_take_seeds(hc_column *column, int64_t count) {
    uint32_t first = column->next_seed;
    column->next_seed += (uint32_t)count;
    if (column->next_seed < HC_SMALLEST_SEED)
        column->next_seed += HC_SMALLEST_SEED;
    return first;
}

double hc_column_length(const hc_column *column) {
    return column->stop_time >= HC_INFINITY ? INFINITY
                                            : fmax(0, nearbyint(column->stop_time / column->dt));
}

void hc_note_departure(const hc_object *object, const char *param, const char *reason) {
    hc_column *column = object->column;
    if (column->has_no_counterpart)
        return;
    HC_EACH (const char, said, column->departures)
        if (strcmp(said, reason) == 0)
            return;
    hc_info("note: %s: %s: the numbers differ from PetaVision's, which %s.",
            hc_place_of(object, param), object->name, reason);
    hc_list_add(&column->pool, &column->departures, (void *)reason);
}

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
