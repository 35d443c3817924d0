// A column's groups as a caller sees them: their names, parameters and measures.
#include "library/library.h"

#include "base/text.h"
#include "column/interface/probe.h"
#include "library/driver/printed_params.h"
#include "params/read.h"
#include "solver/sparse_code_layer.h"

#include <string.h>

hc_object *hc_find_object(const hypercol_column *column, const char *name) {
    hc_column *own = column->driver.column;
    hc_guess guess = {.word = name ? name : ""};
    hc_object *found = strcmp(guess.word, own->object.name) == 0
                           ? &own->object
                           : hc_index_find(&own->objects_by_name, guess.word);
    if (found)
        return found;
    HC_EACH (const hc_object, object, own->objects)
        hc_guess_offer(&guess, object->name);
    hc_error_set("there is no group \"%s\"%s", guess.word, hc_guess_hint(&guess));
    return NULL;
}

bool hc_check_count(const char *name, int64_t size, const void *values, int64_t count) {
    return (values && count == size) || hc_fail("%s has %lld values, but the array has %lld", name,
                                                (long long)size, values ? (long long)count : 0);
}

const char *hypercol_group_name(hypercol_column *column, int index) {
    if (hc_is_null(column) || index < 0 || index > column->driver.column->objects.count)
        return NULL;
    const hc_column *own = column->driver.column;
    return index == 0 ? own->object.name : ((hc_object *)own->objects.items[index - 1])->name;
}

static const hc_type *type_of(hypercol_column *column, const char *group) {
    if (hc_is_null(column))
        return NULL;
    locale_t locale = hc_enter_library(column->comm);
    const hc_object *object = hc_find_object(column, group);
    hc_leave_library(locale, object != NULL);
    return object ? object->type : NULL;
}

const char *hypercol_group_kind(hypercol_column *column, const char *group) {
    const hc_type *type = type_of(column, group);
    return type ? hc_family_name(type->family) : NULL;
}

const char *hypercol_group_type(hypercol_column *column, const char *group) {
    const hc_type *type = type_of(column, group);
    return type ? type->keyword : NULL;
}

static const hc_binding *find_param(const hc_object *object, const char *name) {
    hc_guess guess = {.word = name ? name : ""};
    const hc_binding *found = object ? hc_find_binding(object, guess.word) : NULL;
    if (found || !object)
        return found;
    HC_EACH (const hc_binding, binding, object->bindings)
        hc_guess_offer(&guess, binding->param->name);
    hc_error_set("%s uses no parameter \"%s\"%s", object->name, guess.word, hc_guess_hint(&guess));
    return NULL;
}

int hypercol_get_param(hypercol_column *column, const char *group, const char *name,
                       double *value) {
    if (hc_is_null(column))
        return -1;
    locale_t locale = hc_enter_library(column->comm);
    const hc_binding *binding = find_param(hc_find_object(column, group), name);
    bool ok = binding && hc_check_count(name, 1, value, 1) &&
              ((binding->param->kind < HC_STRING && !binding->param->choices) ||
               hc_fail("%s of %s is not a single number", name, group));
    if (ok)
        *value = hc_bound_number(binding);
    return hc_leave_library(locale, ok);
}

// Later checkpoints print the new value.
static bool print_again(hc_driver *d) {
    hc_buffer_free(&d->params);
    hc_buffer_free(&d->lua);
    return d->column->writes_nothing || hc_print_settings(d);
}

int hypercol_set_param(hypercol_column *column, const char *group, const char *name, double value) {
    if (hc_is_null(column))
        return -1;
    locale_t locale = hc_enter_library(column->comm);
    hc_object *object = hc_find_object(column, group);
    const hc_binding *binding = find_param(object, name);
    bool ok = hc_agree(column->comm, binding && hc_change_param(object, binding, value)) &&
              print_again(&column->driver);
    return hc_leave_library(locale, ok);
}

static bool copy_solutions(const hc_layer *layer, const char *name, double *values, int64_t count) {
    const hc_solution *solutions = hc_solutions_of(layer);
    bool ok = hc_check_count(name, layer->object.column->shape.nb, values, count);
    for (int b = 0; ok && b < count; b++)
        values[b] = strcmp(name, "energy") == 0 ? solutions[b].energy
                    : strcmp(name, "gap") == 0  ? solutions[b].gap
                                                : solutions[b].iterations;
    return ok;
}

static bool copy_measure(const hc_object *object, const char *name, double *values, int64_t count) {
    hc_family family = object->type->family;
    if (family == HC_LAYER && hc_problem_of((const hc_layer *)object) &&
        hc_is_among_words(name, "energy gap iterations"))
        return copy_solutions((const hc_layer *)object, name, values, count);
    const double *measure =
        family == HC_PROBE && strcmp(name, "values") == 0   ? ((const hc_probe *)object)->values
        : family == HC_TRAINER && strcmp(name, "loss") == 0 ? object->column->loss
                                                            : NULL;
    if (!measure)
        return hc_fail("\"%s\" is a %s, which has no measure \"%s\"", object->name,
                       object->type->keyword, name);
    if (!hc_check_count(name, family == HC_PROBE ? object->column->shape.nb : 1, values, count))
        return false;
    memcpy(values, measure, (size_t)count * sizeof *values);
    return true;
}

int hypercol_get_measure(hypercol_column *column, const char *group, const char *name,
                         double *values, int64_t count) {
    if (hc_is_null(column))
        return -1;
    locale_t locale = hc_enter_library(column->comm);
    const hc_object *object = hc_find_object(column, group);
    if (column->driver.state == HC_DRIVER_AT_TIME_0)
        hc_restore_probes(column->driver.column);
    return hc_leave_library(
        locale,
        hc_agree(column->comm, object && copy_measure(object, name ? name : "", values, count)));
}
