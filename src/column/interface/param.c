#include "column/interface/param.h"

#include "base/text.h"
#include "column/interface/object.h"

#include <string.h>

static bool visit_from(const hc_param *table, size_t base, hc_param_visitor *visit, void *context) {
    for (const hc_param *param = table; param && param->kind != HC_END_OF_TABLE; param++) {
        size_t offset = base + param->offset;
        if (param->kind == HC_TABLE ? !visit_from(param->table, offset, visit, context)
                                    : !visit(param, offset, context))
            return false;
    }
    return true;
}

bool hc_visit_params(const hc_param *table, hc_param_visitor *visit, void *context) {
    return visit_from(table, 0, visit, context);
}

typedef struct {
    const char *name;
    const hc_param *found;
} search;

static bool is_another(const hc_param *param, size_t offset, void *context) {
    (void)offset;
    search *wanted = context;
    if (strcmp(param->name, wanted->name) == 0)
        wanted->found = param;
    return !wanted->found;
}

const hc_param *hc_find_param(const hc_param *table, const char *name) {
    search wanted = {name, NULL};
    hc_visit_params(table, is_another, &wanted);
    return wanted.found;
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

const char *hc_choice_word(const hc_choice *choices, int value) {
    while (choices->word && choices->value != value)
        choices++;
    return choices->word;
}

const char *hc_bound_text(const hc_binding *binding) {
    const hc_param *param = binding->param;
    if (param->choices)
        return hc_choice_word(param->choices, *(const int *)binding->field);
    if (param->kind == HC_STRING)
        return *(const char **)binding->field;
    if (param->kind == HC_METHOD)
        return (*(hc_method **)binding->field)->type->type.keyword;
    if (param->kind != HC_LAYER_NAME && param->kind != HC_CONN_NAME && param->kind != HC_PROBE_NAME)
        return NULL;
    const hc_object *object;
    memcpy(&object, binding->field, sizeof(hc_object *));
    return object ? object->name : NULL;
}
