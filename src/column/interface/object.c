#include "column/interface/object.h"

#include "base/log.h"
#include "column/interface/column.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const hc_type *hc_find_type(hc_registry registry, const char *keyword) {
    while (*registry && strcmp((*registry)->keyword, keyword) != 0)
        registry++;
    return *registry;
}

const char *hc_family_name(hc_family family) {
    static const char *const names[HC_FAMILIES] = {[HC_COLUMN] = "column",
                                                   [HC_LAYER] = "layer",
                                                   [HC_CONNECTION] = "connection",
                                                   [HC_PROBE] = "probe",
                                                   [HC_TRAINER] = "trainer",
                                                   [HC_INIT_V] = "V initialiser",
                                                   [HC_INIT_WEIGHTS] = "weight initialiser",
                                                   [HC_NORMALIZER] = "normaliser"};
    return names[family];
}

hc_setting *hc_find_setting(hc_list settings, const char *name) {
    HC_EACH (hc_setting, setting, settings)
        if (strcmp(setting->name, name) == 0)
            return setting;
    return NULL;
}

const hc_binding *hc_find_binding(const hc_object *object, const char *name) {
    HC_EACH (const hc_binding, binding, object->bindings)
        if (strcmp(binding->param->name, name) == 0)
            return binding;
    return NULL;
}

static const char *place_of(const hc_object *object, const char *param) {
    const hc_setting *setting = param ? hc_find_setting(object->settings, param) : NULL;
    return setting ? setting->where : object->where;
}

void hc_object_error(const hc_object *object, const char *param, const char *format, ...) {
    char text[HC_ERROR_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    hc_error_set("%s: %s: %s", place_of(object, param), object->name, text);
}

void hc_warn_at(const hc_object *object, const char *param, const char *format, ...) {
    char text[HC_ERROR_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    hc_warn("%s: %s: %s", place_of(object, param), object->name, text);
}

void hc_note_departure(const hc_object *object, const char *param, const char *reason) {
    hc_column *column = object->column;
    HC_EACH (const char, said, column->departures)
        if (strcmp(said, reason) == 0)
            return;
    hc_info("note: %s: %s: the numbers differ from PetaVision's, which %s.",
            place_of(object, param), object->name, reason);
    hc_list_add(&column->pool, &column->departures, (void *)reason);
}

bool hc_blame(const hc_object *object, const char *param) {
    if (param)
        hc_error_prefix("%s: ", param);
    hc_error_prefix("%s: %s: ", place_of(object, param), object->name);
    return false;
}
