// The values that training learns, by the names and in the shapes of their .npy files.
#include "library/library.h"

#include "io/weights/parameter.h"

#include <string.h>

static const char *name_of(const hc_parameter *parameter) {
    return parameter->suffix + strlen("_");
}

static hc_parameter *find(const hypercol_column *column, const char *group, const char *name) {
    const hc_object *object = hc_find_object(column, group);
    if (!object)
        return NULL;
    HC_SCOPED(hc_buffer) known = {0};
    HC_EACH (hc_parameter, parameter, object->parameters) {
        if (name && strcmp(name_of(parameter), name) == 0)
            return parameter;
        hc_buffer_format(&known, "%s %s", known.size ? "," : "; it has", name_of(parameter));
    }
    hc_error_set("%s has no learned values \"%s\"%s", group, name ? name : "",
                 hc_buffer_text(&known));
    return NULL;
}

// The same, if every rank's array has the right size. Collective.
static hc_parameter *find_fitting(const hypercol_column *column, const char *group,
                                  const char *name, const float *values, int64_t count) {
    hc_parameter *parameter = find(column, group, name);
    bool ok = parameter && hc_check_count(name, hc_arbor_size(&parameter->values), values, count);
    return hc_agree(column->comm, ok) ? parameter : NULL;
}

const char *hypercol_learned_name(hypercol_column *column, const char *group, int index) {
    if (hc_is_null(column))
        return NULL;
    locale_t locale = hc_enter_library(column->comm);
    const hc_object *object = hc_find_object(column, group);
    hc_leave_library(locale, object != NULL);
    return object && index >= 0 && index < object->parameters.count
               ? name_of(object->parameters.items[index])
               : NULL;
}

int hypercol_learned_shape(hypercol_column *column, const char *group, const char *name,
                           int64_t shape[HYPERCOL_MOST_AXES]) {
    if (hc_is_null(column))
        return -1;
    locale_t locale = hc_enter_library(column->comm);
    const hc_parameter *parameter = find(column, group, name);
    bool ok = parameter && (shape || hc_fail("the array for the shape is NULL"));
    if (ok)
        memcpy(shape, parameter->npy_shape.size, (size_t)parameter->npy_shape.axes * sizeof *shape);
    return hc_leave_library(locale, ok) == 0 && ok ? parameter->npy_shape.axes : -1;
}

int hypercol_get_learned(hypercol_column *column, const char *group, const char *name,
                         float *values, int64_t count) {
    if (hc_is_null(column))
        return -1;
    locale_t locale = hc_enter_library(column->comm);
    const hc_parameter *parameter = find_fitting(column, group, name, values, count);
    if (parameter)
        hc_get_parameter(parameter, values);
    return hc_leave_library(locale, parameter != NULL);
}

int hypercol_set_learned(hypercol_column *column, const char *group, const char *name,
                         const float *values, int64_t count) {
    if (hc_is_null(column))
        return -1;
    locale_t locale = hc_enter_library(column->comm);
    hc_parameter *parameter = find_fitting(column, group, name, values, count);
    bool ok = parameter && hc_may_set_weights(parameter->owner, &parameter->values);
    if (ok) {
        hc_set_parameter(parameter, values);
        hc_note_weights_set(column->driver.column, &parameter->values);
    }
    return hc_leave_library(locale, ok);
}
