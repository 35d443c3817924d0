// Prints types and their parameters as Markdown, from the tables that read them.
#include "app/commands.h"

#include "base/text.h"
#include "library/types.h"
#include "params/flags.h"
#include "params/read.h"

#include <ctype.h>
#include <stdio.h>

#define TABLE_HEAD "\n| parameter | default | meaning |\n| --- | --- | --- |\n"

static void describe_default(const hc_param *param, hc_buffer *text) {
    if (param->flags & HC_REQUIRED)
        hc_buffer_format(text, "required");
    else if (param->derived)
        hc_buffer_format(text, "%s", param->derived);
    else if (param->like && param->number != 0)
        hc_buffer_format(text, "%s + %g", param->like, param->number);
    else if (param->like)
        hc_buffer_format(text, "%s", param->like);
    else if (param->text)
        hc_buffer_format(text, "\"%s\"", param->text);
    else if (param->kind >= HC_STRING)
        hc_buffer_format(text, "none");
    else if (param->kind == HC_BOOL)
        hc_buffer_format(text, "%s", param->number != 0 ? "true" : "false");
    else if (fabs(param->number) == HC_INFINITY)
        hc_buffer_format(text, "%sinfinity", param->number < 0 ? "-" : "");
    else
        hc_buffer_format(text, "%s", hc_format_double(param->number).text);
}

static bool describe_param(const hc_param *param, size_t offset, void *context) {
    (void)offset;
    hc_buffer *text = context;
    hc_buffer_format(text, "| `%s` | ", param->name);
    describe_default(param, text);
    hc_buffer_format(text, "%s | ", param->flags & HC_FIXED ? " (fixed)" : "");
    for (const char *letter = param->help; *letter; letter++) // a bar would end the cell
        hc_buffer_format(text, "%s%c", *letter == '|' ? "\\" : "", *letter);
    if (param->range.applies && hc_buffer_format(text, "; "))
        hc_describe_range(param->range, text);
    if (param->choices && hc_buffer_format(text, "; one of "))
        hc_describe_choices(param->choices, text);
    if (param->when.name && hc_buffer_format(text, "; read if "))
        hc_describe_condition(param->when, text);
    return hc_buffer_format(text, " |\n");
}

static void describe_type(const hc_type *type, hc_buffer *text) {
    hc_buffer_format(text, "## %s (%s)\n\n%s\n", type->keyword, hc_family_name(type->family),
                     type->help);
    if (type->params)
        hc_buffer_format(text, TABLE_HEAD);
    hc_visit_params(type->params, describe_param, text);
}

static bool is_another(const hc_param *param, size_t offset, void *wanted) {
    (void)offset;
    return param != wanted;
}

// Types share tables, and the reference explains an entry only under the first that has it.
static const hc_type *first_with(const hc_param *param) {
    hc_registry type = hc_built_in_types();
    while (hc_visit_params((*type)->params, is_another, (void *)param))
        type++;
    return *type;
}

typedef struct {
    const hc_type *owner;
    bool is_in_full;
    hc_buffer text;
} excerpt;

static bool add_if_owned(const hc_param *param, size_t offset, void *context) {
    excerpt *e = context;
    if (first_with(param) != e->owner)
        return true;
    return e->is_in_full
               ? describe_param(param, offset, &e->text)
               : hc_buffer_format(&e->text, "%s`%s`", e->text.size ? ", " : "", param->name);
}

static void add_link(const hc_type *type, hc_buffer *text) {
    hc_buffer_format(text, "[%s](#", type->keyword);
    for (const char *letter = type->keyword; *letter; letter++)
        hc_buffer_format(text, "%c", tolower((unsigned char)*letter));
    hc_buffer_format(text, ")");
}

static void add_entry(const hc_type *type, hc_buffer *text) {
    hc_buffer_format(text, "\n## %s\n\n%s\n", type->keyword, type->help);
    for (hc_registry owner = hc_built_in_types(); *owner; owner++) {
        excerpt e = {*owner, *owner == type};
        hc_visit_params(type->params, add_if_owned, &e);
        if (e.text.size > 0 && e.is_in_full) {
            hc_buffer_format(text, TABLE_HEAD "%s", e.text.data);
        } else if (e.text.size > 0) {
            hc_buffer_format(text, "\nAs in ");
            add_link(*owner, text);
            hc_buffer_format(text, ": %s.\n", e.text.data);
        }
        hc_buffer_free(&e.text);
    }
}

static void write_reference(hc_buffer *text) {
    hc_buffer_format(text, "# Types and parameters\n\n"
                           "`make reference` writes this page from the parameter tables. `hypercol "
                           "describe TYPE` prints\nall parameters of one type together.\n\n"
                           "| family | types |\n| --- | --- |\n");
    for (hc_family family = HC_COLUMN; family < HC_FAMILIES; family++) {
        const char *separator = "";
        hc_buffer_format(text, "| %s | ", hc_family_name(family));
        for (hc_registry type = hc_built_in_types(); *type; type++)
            if ((*type)->family == family && hc_buffer_format(text, "%s", separator)) {
                add_link(*type, text);
                separator = ", ";
            }
        hc_buffer_format(text, " |\n");
    }
    for (hc_registry type = hc_built_in_types(); *type; type++)
        add_entry(*type, text);
}

static bool describe_named(const char *keyword, hc_buffer *text) {
    const hc_type *type = hc_find_type(hc_built_in_types(), keyword);
    if (type) {
        describe_type(type, text);
        return true;
    }
    hc_guess guess = {.word = keyword};
    for (hc_registry other = hc_built_in_types(); *other; other++)
        hc_guess_offer(&guess, (*other)->keyword);
    return hc_fail("there is no type \"%s\"%s", keyword, hc_guess_hint(&guess));
}

static int run(int count, char **arguments) {
    HC_SCOPED(hc_buffer) text = {0};
    bool wants_all = false;
    const hc_flag flags[] = {{"--all", .is_set = &wants_all}, {NULL}};
    if (!hc_read_command_line((hc_syntax){"describe", "[TYPE | --all]", 0, 1, flags}, &count,
                              arguments))
        return HC_MISUSE;
    bool ok = count == 0 ||
              (wants_all ? hc_fail("--all takes no type") : describe_named(arguments[0], &text));
    if (ok && wants_all)
        write_reference(&text);
    for (hc_registry type = hc_built_in_types(); count == 0 && !wants_all && *type; type++)
        hc_buffer_format(&text, "%-24s %-19s %s\n", (*type)->keyword,
                         hc_family_name((*type)->family), (*type)->help);
    fputs(hc_buffer_text(&text), stdout);
    return ok ? HC_SUCCESS : HC_MISUSE;
}

const hc_subcommand hc_describe_command = {"describe", "list the types, or the parameters of one",
                                           "[TYPE | --all]\n\n"
                                           "Lists the types that a params file may name, or the "
                                           "parameters of one, with their defaults.\n"
                                           "--all prints the reference manual, in Markdown.\n\n"
                                           "Example: hypercol describe HyPerLCALayer",
                                           run};
