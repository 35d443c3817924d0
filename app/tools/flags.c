#include "app/tools/flags.h"

#include "base/error.h"
#include "base/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const hc_flag *find_flag(hc_syntax syntax, const char *word) {
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    hc_guess guess = {.word = name};
    for (const hc_flag *flag = syntax.flags; flag && flag->name; flag++) {
        if (strcmp(flag->name, name) == 0)
            return flag;
        hc_guess_offer(&guess, flag->name);
    }
    const char *hint = hc_guess_hint(&guess);
    if (*hint)
        hc_error_set("there is no flag \"%s\"%s", name, hint);
    else
        hc_error_set("there is no flag \"%s\"; see hypercol %s --help", name, syntax.command);
    return NULL;
}

static bool set_value(const hc_flag *flag, const char *value) {
    int64_t whole;
    if (flag->number)
        return (hc_parse_double(value, flag->number) && isfinite(*flag->number)) ||
               hc_fail("%s is \"%s\", but takes a number", flag->name, value);
    if (flag->text)
        *flag->text = value;
    else if (hc_parse_integer(value, 10, &whole) && whole == (int)whole)
        *flag->integer = (int)whole;
    else
        return hc_fail("%s is \"%s\", but takes a whole number", flag->name, value);
    return true;
}

// Moves *at on to the flag's value, if that is a word of its own.
static bool read_flag(hc_syntax syntax, int count, char **arguments, int *at) {
    const hc_flag *flag = find_flag(syntax, arguments[*at]);
    if (!flag)
        return false;
    const char *equals = strchr(arguments[*at], '=');
    if (flag->is_set) {
        *flag->is_set = true;
        return !equals || hc_fail("%s takes no value", flag->name);
    }
    const char *value = equals ? equals + 1 : *at + 1 < count ? arguments[++*at] : NULL;
    if (hc_is_empty(value))
        return hc_fail("%s needs a value; see hypercol %s --help", flag->name, syntax.command);
    return set_value(flag, value);
}

bool hc_read_command_line(hc_syntax syntax, int *count, char **arguments) {
    int operands = 0;
    bool takes_flags = true;
    for (int at = 0; at < *count; at++) {
        if (!takes_flags || arguments[at][0] != '-')
            arguments[operands++] = arguments[at];
        else if (strcmp(arguments[at], "--") == 0)
            takes_flags = false;
        else if (!read_flag(syntax, *count, arguments, &at))
            return false;
    }
    *count = operands;
    return (operands >= syntax.fewest && operands <= syntax.most) ||
           hc_fail("expected: hypercol %s %s", syntax.command, syntax.operands);
}
