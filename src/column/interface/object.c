#include "column/interface/object.h"

#include "base/log.h"
#include "base/text.h"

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
                                                   [HC_NORMALIZER] = "normaliser",
                                                   [HC_LOSS] = "loss"};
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

const char *hc_place_of(const hc_object *object, const char *param) {
    const hc_setting *setting = param ? hc_find_setting(object->settings, param) : NULL;
    return setting ? setting->where : object->where;
}

void hc_object_error(const hc_object *object, const char *param, const char *format, ...) {
    char text[HC_ERROR_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    hc_error_set("%s: %s: %s", hc_place_of(object, param), object->name, text);
}

void hc_warn_at(const hc_object *object, const char *param, const char *format, ...) {
    char text[HC_ERROR_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    hc_warn("%s: %s: %s", hc_place_of(object, param), object->name, text);
}

bool hc_blame(const hc_object *object, const char *param) {
    if (param)
        hc_error_prefix("%s: ", param);
    hc_error_prefix("%s: %s: ", hc_place_of(object, param), object->name);
    return false;
}

const char *hc_bound_text(const hc_binding *binding) {
    const hc_param *param = binding->param;
    if (param->choices)
        return hc_choice_word(param->choices, *(const int *)binding->field);
    if (param->kind == HC_STRING)
        return *(const char **)binding->field;
    if (param->kind == HC_NAMES)
        return ((const hc_names *)binding->field)->text;
    if (param->kind == HC_METHOD)
        return (*(hc_method **)binding->field)->type->type.keyword;
    if (param->kind != HC_LAYER_NAME && param->kind != HC_CONN_NAME && param->kind != HC_PROBE_NAME)
        return NULL;
    const hc_object *object;
    memcpy(&object, binding->field, sizeof(hc_object *));
    return object ? object->name : NULL;
}

double hc_bound_number(const hc_binding *binding) {
    const void *field = binding->field;
    switch (binding->param->kind) {
    case HC_BOOL:
        return *(const bool *)field;
    case HC_INT:
        return *(const int *)field;
    case HC_LONG:
        return (double)*(const int64_t *)field;
    case HC_UNSIGNED:
        return *(const uint32_t *)field;
    case HC_FLOAT:
        return *(const float *)field;
    case HC_DOUBLE:
        return *(const double *)field;
    case HC_ARRAY:
        return ((const hc_array *)field)->count > 0;
    default:
        return !hc_is_empty(hc_bound_text(binding));
    }
}
