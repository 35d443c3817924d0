// Prints types and their parameters as Markdown, from the tables that read them.
#include "app/tools/tools.h"

#include "app/types.h"
#include "base/text.h"
#include "params/read.h"

#include <stdio.h>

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
    hc_buffer_format(text, "%s | %s", param->flags & HC_FIXED ? " (fixed)" : "", param->help);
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
        hc_buffer_format(text, "\n| parameter | default | meaning |\n| --- | --- | --- |\n");
    hc_visit_params(type->params, describe_param, text);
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
    hc_buffer text = {0};
    bool ok = count <= 1 || hc_fail("expected: hypercol describe [TYPE]");
    if (count == 1)
        ok = describe_named(arguments[0], &text);
    for (hc_registry type = hc_built_in_types(); count == 0 && *type; type++)
        hc_buffer_format(&text, "%-24s %-19s %s\n", (*type)->keyword,
                         hc_family_name((*type)->family), (*type)->help);
    fputs(hc_buffer_text(&text), stdout);
    hc_buffer_free(&text);
    return ok ? HC_SUCCESS : HC_MISUSE;
}

const hc_subcommand hc_describe_command = {"describe", "list the types, or the parameters of one",
                                           "[TYPE]\n\n"
                                           "Lists the types that a params file may name, or the "
                                           "parameters of one, with their defaults.\n\n"
                                           "Example: hypercol describe HyPerLCALayer",
                                           run};
