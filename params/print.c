#include "params/print.h"

#include "base/text.h"

#include <string.h>

static bool print_number(const hc_binding *binding, hc_buffer *text) {
    double value = hc_bound_number(binding);
    hc_param_kind kind = binding->param->kind;
    if (kind == HC_BOOL)
        return hc_buffer_format(text, "%s", value != 0 ? "true" : "false");
    if (kind == HC_FLOAT && value == HC_INFINITY)
        return hc_buffer_format(text, "infinity");
    hc_number_text number =
        kind == HC_FLOAT ? hc_format_float((float)value) : hc_format_double(value);
    return hc_buffer_format(text, "%s", number.text);
}

// A plain string cannot hold a quote or the end of a line.
bool hc_print_string(const char *word, hc_buffer *text) {
    if (!strpbrk(word, "\"\r\n"))
        return hc_buffer_format(text, "\"%s\"", word);
    bool ok = hc_buffer_format(text, "$\"");
    for (const char *c = word; ok && *c; c++)
        ok = strchr("\"\r\n\\", *c) ? hc_buffer_format(text, "\\x%02X", *c)
                                    : hc_buffer_append(text, c, 1);
    return ok && hc_buffer_format(text, "\"");
}

static bool print_array(const hc_array *array, hc_buffer *text) {
    bool ok = hc_buffer_format(text, "[");
    for (int i = 0; ok && i < array->count; i++)
        ok = hc_buffer_format(text, "%s%s", i ? "," : "", hc_format_double(array->values[i]).text);
    return ok && hc_buffer_format(text, "]");
}

static bool print_value(const hc_object *object, const hc_binding *binding, hc_buffer *text) {
    if (binding->param->kind == HC_ARRAY)
        return print_array(binding->field, text);
    if (binding->param->kind < HC_STRING && !binding->param->choices)
        return print_number(binding, text);
    const char *word = hc_bound_text(binding);
    const hc_setting *given = hc_find_setting(object->settings, binding->param->name);
    if (!word && given && given->text && !*given->text)
        word = ""; // it means the same as NULL, but is printed as it was given
    return word ? hc_print_string(word, text) : hc_buffer_format(text, "NULL");
}

static bool is_printed(const hc_object *object, const hc_binding *binding) {
    if (binding->param->flags & HC_PRINTED_IF_GIVEN)
        return hc_is_given(object, binding->param->name);
    return !(binding->param->flags & (HC_FIXED | HC_UNPRINTED)) &&
           (binding->param->kind != HC_ARRAY || hc_bound_number(binding) != 0);
}

static bool print_line(const hc_object *object, const hc_binding *binding, hc_buffer *text) {
    return !is_printed(object, binding) ||
           (hc_buffer_format(text, "    %-35s = ", binding->param->name) &&
            print_value(object, binding, text) && hc_buffer_format(text, ";\n"));
}

static bool print_group(const hc_object *object, hc_buffer *text) {
    bool ok = hc_buffer_format(text, "\n%s \"%s\" = {\n", object->type->keyword, object->name);
    const hc_binding *last = NULL;
    int count = 0;
    HC_EACH (const hc_binding, binding, object->bindings) {
        const hc_binding *next = object->bindings.items[++count];
        if (last && strcmp(last->param->name, binding->param->name) == 0)
            last = NULL;
        if (next && (next->param->flags & HC_PRINTED_EARLY))
            ok = ok && print_line(object, next, text);
        if (binding->param->flags & HC_PRINTED_LAST)
            last = binding;
        else if (!(binding->param->flags & HC_PRINTED_EARLY))
            ok = ok && print_line(object, binding, text);
    }
    return ok && (!last || print_line(object, last, text)) && hc_buffer_format(text, "};\n");
}

static bool print_groups(const hc_column *column, hc_buffer *text) {
    bool ok = print_group(&column->object, text);
    for (hc_family family = HC_LAYER; family <= HC_TRAINER; family++)
        HC_EACH (const hc_object, object, column->objects)
            if (object->type->family == family)
                ok = ok && print_group(object, text);
    return ok;
}

static bool print_comments(const char *comments, const char *mark, hc_buffer *text) {
    for (const char *end; (end = strpbrk(comments, "\r\n")); comments = end + 1)
        if (!hc_buffer_format(text, "%s %.*s\n", mark, (int)(end - comments), comments))
            return false;
    return true;
}

bool hc_print_params(const hc_column *column, const char *comments, hc_buffer *text) {
    return print_comments(comments, "//", text) && print_groups(column, text);
}

// The groups go into a long string whose closing bracket occurs nowhere in them, so that no value
// can end the string and be run as Lua.
bool hc_print_lua(const hc_column *column, const char *comments, hc_buffer *text) {
    HC_SCOPED(hc_buffer) groups = {0}, level = {0};
    bool ok = print_groups(column, &groups) && hc_buffer_format(&level, "==");
    while (ok && strstr(groups.data, level.data))
        ok = hc_buffer_format(&level, "=");
    return ok && print_comments(comments, "--", text) &&
           hc_buffer_format(text, "\nparamsFileString = [%s[%s]%s]\n\nio.write(paramsFileString)\n",
                            level.data, groups.data, level.data);
}

// A method's parameters stand in its owner's group, but not in its owner's table.
static bool is_flag(hc_registry registry, const hc_group *group, const char *name) {
    const hc_type *type = hc_find_type(registry, group->keyword);
    const hc_param *param = type ? hc_find_param(type->params, name) : NULL;
    for (; !param && *registry; registry++)
        param = hc_find_param((*registry)->params, name);
    return param && param->kind == HC_BOOL;
}

static bool print_setting(const hc_setting *setting, bool as_flag, hc_buffer *text) {
    double value = hc_setting_number(setting);
    if (setting->kind == HC_GIVEN_ARRAY)
        return print_array(&setting->numbers, text);
    if (setting->kind == HC_GIVEN_TEXT)
        return setting->text ? hc_print_string(setting->text, text)
                             : hc_buffer_format(text, "NULL");
    if (as_flag)
        return hc_buffer_format(text, "%s", value != 0 ? "true" : "false");
    if (fabs(value) == HC_INFINITY)
        return hc_buffer_format(text, "%sinfinity", value < 0 ? "-" : "");
    return hc_buffer_format(text, "%s", hc_format_double(value).text);
}

static bool print_given(const hc_document *document, const hc_group *group, hc_registry registry,
                        hc_buffer *text) {
    bool ok = hc_buffer_format(text, "\n%s \"%s\" = {\n", group->keyword, group->name);
    HC_EACH (const hc_setting, setting, group->settings)
        if (!hc_find_sweep(document, group->name, setting->name))
            ok = ok && hc_buffer_format(text, "    %s = ", setting->name) &&
                 print_setting(setting, is_flag(registry, group, setting->name), text) &&
                 hc_buffer_format(text, ";\n");
    return ok && hc_buffer_format(text, "};\n");
}

static bool print_sweep(const hc_sweep *sweep, hc_buffer *text) {
    bool ok = hc_buffer_format(text, "\nParameterSweep \"%s\":%s = {", sweep->group, sweep->param);
    HC_EACH (const hc_setting, value, sweep->values)
        ok = ok && hc_buffer_format(text, " ") && print_setting(value, false, text) &&
             hc_buffer_format(text, ";");
    return ok && hc_buffer_format(text, " };\n");
}

bool hc_print_document(const hc_document *document, hc_registry registry, const char *comments,
                       hc_buffer *text) {
    bool ok = print_comments(comments, "//", text);
    HC_EACH (const hc_group, group, document->groups)
        ok = ok && print_given(document, group, registry, text);
    HC_EACH (const hc_sweep, sweep, document->sweeps)
        ok = ok && print_sweep(sweep, text);
    return ok;
}
