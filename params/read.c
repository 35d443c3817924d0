#include "params/read.h"

#include "base/limits.h"
#include "base/path.h"
#include "base/text.h"
#include "column/interface/probe.h"

#include <limits.h>
#include <string.h>
#include <strings.h>

typedef struct {
    hc_object *object;
    hc_registry registry;
    char *base; // the struct that the table describes: the object, or one of its methods
} reader;

static bool read_param(const hc_param *param, size_t offset, void *context);

bool hc_describe_condition(hc_condition condition, hc_buffer *text) {
    static const char *const tests[] = {[HC_SET] = "is set",
                                        [HC_UNSET] = "is not set",
                                        [HC_POSITIVE] = "> 0",
                                        [HC_NOT_NEGATIVE] = ">= 0"};
    if (condition.text)
        return hc_buffer_format(text, "%s is %s\"%s\"", condition.name,
                                condition.test == HC_OTHER_THAN ? "not " : "", condition.text);
    return hc_buffer_format(text, "%s %s", condition.name, tests[condition.test]);
}

bool hc_describe_range(hc_range range, hc_buffer *text) {
    bool has_low = isfinite(range.low), has_high = isfinite(range.high);
    return (!has_low || hc_buffer_format(text, "%s %s", range.excludes_low ? "above" : "at least",
                                         hc_format_double(range.low).text)) &&
           (!has_high || hc_buffer_format(text, "%s%s %s", has_low ? " and " : "",
                                          range.excludes_high ? "below" : "at most",
                                          hc_format_double(range.high).text));
}

bool hc_describe_choices(const hc_choice *choices, hc_buffer *text) {
    bool ok = true;
    for (const hc_choice *choice = choices; choice->word; choice++)
        if (hc_choice_word(choices, choice->value) == choice->word)
            ok = ok &&
                 hc_buffer_format(text, "%s\"%s\"", choice > choices ? ", " : "", choice->word);
    return ok;
}

bool hc_condition_holds(const hc_object *object, hc_condition condition) {
    const hc_binding *other = condition.name ? hc_find_binding(object, condition.name) : NULL;
    if (!other)
        return !condition.name;
    double value = hc_bound_number(other);
    switch (condition.test) {
    case HC_SET:
        return value != 0;
    case HC_UNSET:
        return value == 0;
    case HC_POSITIVE:
        return value > 0;
    case HC_NOT_NEGATIVE:
        return value >= 0;
    default:
        return (strcmp(hc_bound_text(other), condition.text) == 0) ==
               (condition.test == HC_EQUAL_TO);
    }
}

static bool check_range(const hc_object *object, const char *name, hc_range range, double value) {
    if (!range.applies || ((range.excludes_low ? value > range.low : value >= range.low) &&
                           (range.excludes_high ? value < range.high : value <= range.high)))
        return true;
    HC_SCOPED(hc_buffer) words = {0};
    hc_describe_range(range, &words);
    return hc_fail_at(object, name, "%s is %s, but must be %s", name, hc_format_double(value).text,
                      hc_buffer_text(&words));
}

static hc_range range_of_kind(hc_param_kind kind) {
    static const double largest_exact_integer = 0x1p53;
    double high = kind == HC_INT        ? INT_MAX
                  : kind == HC_UNSIGNED ? UINT32_MAX
                  : kind == HC_LONG     ? largest_exact_integer
                  : kind == HC_FLOAT    ? FLT_MAX * (1 + 0x1p-26) // what rounds to the largest
                                        : INFINITY;
    return (hc_range){.applies = true, .low = kind == HC_UNSIGNED ? 0 : -high, .high = high};
}

static void store_number(hc_param_kind kind, void *field, double value) {
    if (kind == HC_BOOL)
        *(bool *)field = value != 0;
    else if (kind == HC_INT)
        *(int *)field = (int)value;
    else if (kind == HC_LONG)
        *(int64_t *)field = (int64_t)value;
    else if (kind == HC_UNSIGNED)
        *(uint32_t *)field = (uint32_t)value;
    else if (kind == HC_FLOAT)
        *(float *)field = (float)value;
    else
        *(double *)field = value;
}

static double default_number(const hc_object *object, const hc_param *param) {
    if (!param->like)
        return param->number;
    const hc_binding *other = hc_find_binding(object, param->like);
    other = other ? other : hc_find_binding(&object->column->object, param->like);
    return param->number + (other ? hc_bound_number(other) : 0);
}

static bool refuse_kind(const hc_object *object, const hc_setting *given, const char *wanted) {
    const char *name = given->name;
    if (given->kind == HC_GIVEN_TEXT && given->text)
        return hc_fail_at(object, name, "%s is the string \"%s\", but takes %s", name, given->text,
                          wanted);
    hc_number_text number = hc_format_double(given->numbers.count ? given->numbers.values[0] : 0);
    return hc_fail_at(object, name, "%s is %s, but takes %s", name,
                      given->kind == HC_GIVEN_TEXT    ? "NULL"
                      : given->kind == HC_GIVEN_ARRAY ? "an array"
                                                      : number.text,
                      wanted);
}

static bool read_number(const hc_object *object, const hc_param *param, const hc_setting *given,
                        void *field) {
    if (!given) {
        store_number(param->kind, field, default_number(object, param));
        return true;
    }
    if (given->kind != HC_GIVEN_NUMBER)
        return refuse_kind(object, given, param->kind == HC_BOOL ? "true or false" : "a number");
    double value = given->numbers.values[0];
    bool is_integer = param->kind == HC_INT || param->kind == HC_LONG || param->kind == HC_UNSIGNED;
    if (is_integer && value != trunc(value)) {
        hc_warn_at(object, param->name, "%s takes a whole number, so %g becomes %.0f", param->name,
                   value, trunc(value));
        value = trunc(value);
    }
    if (!check_range(object, param->name, param->range, value) ||
        !check_range(object, param->name, range_of_kind(param->kind), value))
        return false;
    store_number(param->kind, field, value);
    return true;
}

static bool read_array(const hc_object *object, const hc_param *param, const hc_setting *given,
                       hc_array *field) {
    if (!given)
        return true;
    if (given->kind == HC_GIVEN_TEXT)
        return refuse_kind(object, given, "a number or an array");
    *field = given->numbers;
    for (int i = 0; i < field->count; i++)
        if (!check_range(object, param->name, param->range, field->values[i]))
            return false;
    return true;
}

static bool read_choice(const hc_object *object, const hc_param *param, const char *word,
                        int *field) {
    int (*compare)(const char *, const char *) = param->flags & HC_ANY_CASE ? strcasecmp : strcmp;
    for (const hc_choice *choice = param->choices; choice->word; choice++) {
        if (compare(choice->word, word) == 0) {
            *field = choice->value;
            return true;
        }
    }
    HC_SCOPED(hc_buffer) words = {0};
    hc_describe_choices(param->choices, &words);
    return hc_fail_at(object, param->name, "%s is \"%s\", but must be one of %s", param->name, word,
                      hc_buffer_text(&words));
}

static bool read_method(const reader *r, const hc_param *param, const char *keyword,
                        hc_method **field) {
    const hc_type *type = hc_find_type(r->registry, keyword);
    if (!type || type->family != param->family) {
        HC_SCOPED(hc_buffer) known = {0};
        for (hc_registry other = r->registry; *other; other++)
            if ((*other)->family == param->family)
                hc_buffer_format(&known, "%s\"%s\"", known.size ? ", " : "", (*other)->keyword);
        return hc_fail_at(r->object, param->name, "%s is \"%s\", but this version has only %s",
                          param->name, keyword, hc_buffer_text(&known));
    }
    *field = hc_pool_alloc(&r->object->column->pool, 1, type->size);
    if (!*field)
        return false;
    (*field)->type = (const hc_method_type *)type;
    reader inner = {r->object, r->registry, (char *)*field};
    return hc_visit_params(type->params, read_param, &inner);
}

static bool note_reference(hc_object *from, hc_object *to) {
    hc_list *list = &to->named_by;
    return (list->count > 0 && list->items[list->count - 1] == from) ||
           hc_list_add(&from->column->pool, list, from);
}

static bool read_reference(hc_object *object, const hc_param *param, const char *name,
                           void *field) {
    if (hc_is_empty(name))
        return true;
    hc_family family = param->kind == HC_LAYER_NAME  ? HC_LAYER
                       : param->kind == HC_CONN_NAME ? HC_CONNECTION
                                                     : HC_PROBE;
    hc_object *found = hc_column_find(object->column, name, family);
    memcpy(field, &found, sizeof(hc_object *));
    return found ? note_reference(object, found) : hc_blame(object, param->name);
}

static bool read_names(hc_object *object, const hc_param *param, const char *text,
                       hc_names *field) {
    static const char separators[] = ", ";
    hc_pool *pool = &object->column->pool;
    char *names = hc_pool_format(pool, "%s", text ? text : ""), *rest;
    if (!names)
        return false;
    field->text = text;
    for (char *name = strtok_r(names, separators, &rest); name;
         name = strtok_r(NULL, separators, &rest)) {
        hc_object *found = hc_column_find(object->column, name, param->family);
        if (!found || !note_reference(object, found) || !hc_list_add(pool, &field->groups, found))
            return hc_blame(object, param->name);
    }
    return field->groups.count > 0 || hc_is_empty(text) ||
           hc_fail_at(object, param->name, "%s = \"%s\" names no group", param->name, text);
}

static bool check_output_name(const hc_object *object, const hc_param *param, const char *name) {
    if (!hc_path_stays_inside(name))
        return hc_fail_at(object, param->name,
                          "%s = \"%s\" must be a relative name that stays in outputPath",
                          param->name, name);
    return strlen(hc_path_name(name)) <= HC_LONGEST_NAME ||
           hc_fail_at(object, param->name, "%s is too long a name; the limit is %d characters",
                      param->name, HC_LONGEST_NAME);
}

static bool read_text(const reader *r, const hc_param *param, const hc_setting *given,
                      void *field) {
    if (given && given->kind != HC_GIVEN_TEXT && !given->text)
        return refuse_kind(r->object, given, "a string in quotes");
    const char *text = given ? given->text : param->text;
    bool is_word = param->choices || param->kind == HC_METHOD;
    if (is_word && hc_is_empty(text))
        text = param->text;
    bool needs_text = is_word || (param->flags & (HC_REQUIRED | HC_MAY_BE_NULL)) == HC_REQUIRED;
    if (needs_text && hc_is_empty(text))
        return hc_fail_at(r->object, param->name, "%s is empty, but is required: %s", param->name,
                          param->help);
    if (param->choices)
        return read_choice(r->object, param, text, field);
    if (param->kind == HC_METHOD)
        return read_method(r, param, text, field);
    if (param->kind == HC_NAMES)
        return read_names(r->object, param, text, field);
    if (param->kind != HC_STRING)
        return read_reference(r->object, param, text, field);
    if (param->flags & HC_IN_OUTPUT && !hc_is_empty(text) &&
        !check_output_name(r->object, param, text))
        return false;
    *(const char **)field = text;
    return true;
}

static bool refuse_missing(const hc_object *object, const hc_param *param) {
    hc_guess guess = {.word = param->name};
    HC_EACH (const hc_setting, setting, object->settings)
        if (!hc_find_param(object->type->params, setting->name))
            hc_guess_offer(&guess, setting->name);
    if (!guess.best)
        return hc_fail_at(object, NULL, "%s is required: %s", param->name, param->help);
    hc_find_setting(object->settings, guess.best)->used = true;
    return hc_fail_at(object, guess.best, "%s is required; is \"%s\" a misspelling of it?",
                      param->name, guess.best);
}

static bool check_fixed(const hc_object *object, const hc_param *param, const hc_setting *given) {
    bool is_text = param->kind >= HC_STRING;
    bool is_default =
        is_text ? given->kind == HC_GIVEN_TEXT && hc_is_empty(given->text)
                : given->kind == HC_GIVEN_NUMBER && given->numbers.values[0] == param->number;
    hc_number_text number = hc_format_double(param->number);
    const char *value = is_text ? "NULL" : number.text;
    return is_default || hc_fail_at(object, param->name, "%s can only be %s here: %s", param->name,
                                    value, param->help);
}

static bool bind(const reader *r, const hc_param *param, size_t offset) {
    hc_object *object = r->object;
    hc_setting *given = hc_find_setting(object->settings, param->name);
    if (!given && (param->flags & HC_REQUIRED))
        return refuse_missing(object, param);
    if (given)
        given->used = true;
    if (given && (param->flags & HC_FIXED) && !check_fixed(object, param, given))
        return false;
    hc_binding *binding = hc_list_new(&object->column->pool, &object->bindings, sizeof *binding);
    if (!binding)
        return false;
    *binding = (hc_binding){param, r->base + offset};
    if (param->kind == HC_ARRAY)
        return read_array(object, param, given, binding->field);
    if (param->kind >= HC_STRING || param->choices)
        return read_text(r, param, given, binding->field);
    return read_number(object, param, given, binding->field);
}

// After a mistake the parameter counts as not read, and so do those that depend on it.
static bool read_param(const hc_param *param, size_t offset, void *context) {
    const reader *r = context;
    hc_list *bindings = &r->object->bindings;
    int before = bindings->count;
    if (!hc_condition_holds(r->object, param->when) || bind(r, param, offset))
        return true;
    while (bindings->count > before)
        bindings->items[--bindings->count] = NULL;
    return hc_note_mistake(r->object);
}

bool hc_read_params(hc_object *object, hc_registry registry) {
    reader r = {object, registry, (char *)object};
    return hc_visit_params(object->type->params, read_param, &r);
}

static bool refuse_change(const hc_object *object, const char *name) {
    HC_SCOPED(hc_buffer) others = {0};
    HC_EACH (const hc_binding, other, object->bindings)
        if (other->param->flags & HC_CHANGEABLE)
            hc_buffer_format(&others, "%s %s",
                             others.size ? "," : ". These can:", other->param->name);
    return hc_fail("%s: %s cannot change while the column is open; open it again with %s.%s set%s",
                   object->name, name, object->name, name, hc_buffer_text(&others));
}

// The object, the probes that measure it and the layers that follow it work out what follows.
static bool spread_change(hc_object *object) {
    HC_EACH (const hc_binding, other, object->bindings)
        if (other->param->like && (other->param->flags & HC_CHANGEABLE) &&
            !hc_is_given(object, other->param->name))
            read_number(object, other->param, NULL, other->field);
    bool ok = !object->type->restore || object->type->restore(object);
    HC_EACH (hc_object, user, object->named_by) {
        hc_family family = user->type->family;
        const hc_layer *source = family == HC_PROBE   ? ((hc_probe *)user)->target
                                 : family == HC_LAYER ? ((hc_layer *)user)->original
                                                      : NULL;
        if (source != (hc_layer *)object || !user->type->restore)
            continue;
        if (family == HC_PROBE)
            ((hc_probe *)user)->row_sums_are_current = false;
        ok = ok && user->type->restore(user);
    }
    return ok;
}

// From now on it counts as given, and so follows no other parameter.
static bool note_as_given(hc_object *object, const char *name) {
    if (hc_is_given(object, name))
        return true;
    hc_setting *setting = hc_list_new(&object->column->pool, &object->settings, sizeof *setting);
    if (setting)
        *setting = (hc_setting){name, object->where, .used = true};
    return setting != NULL;
}

bool hc_change_param(hc_object *object, const hc_binding *binding, double value) {
    const hc_param *param = binding->param;
    hc_setting given = {param->name, .kind = HC_GIVEN_NUMBER, .numbers = {&value, 1}};
    if (!(param->flags & HC_CHANGEABLE))
        return refuse_change(object, param->name);
    double old = hc_bound_number(binding);
    if (read_number(object, param, &given, binding->field) && note_as_given(object, param->name) &&
        spread_change(object))
        return true;
    hc_error cause = hc_error_take();
    store_number(param->kind, binding->field, old);
    spread_change(object);
    hc_error_restore(&cause);
    return false;
}
