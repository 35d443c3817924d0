#include "column/interface/param.h"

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

const hc_param *hc_find_param(const hc_param *table, const char *name) {
    const hc_param *found = NULL;
    for (; !found && table && table->kind != HC_END_OF_TABLE; table++)
        if (table->kind == HC_TABLE)
            found = hc_find_param(table->table, name);
        else if (strcmp(table->name, name) == 0)
            found = table;
    return found;
}

const char *hc_choice_word(const hc_choice *choices, int value) {
    while (choices->word && choices->value != value)
        choices++;
    return choices->word;
}
