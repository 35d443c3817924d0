#include "params/flags.h"

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "params/lookalikes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_FLAGS = 128 }; // of one command

static bool parse_switch(const char *value, bool *on) {
    static const char *const words[] = {"false", "true", "f", "t", "0", "1", ""};
    for (int i = 0; i < HC_COUNT(words); i++) {
        if (strcasecmp(value, words[i]) == 0) {
            *on = i % 2;
            return true;
        }
    }
    return false;
}

// A number of seconds, a number with the unit s, m, h or d, or [D-]H:MM:SS or M:SS as Slurm prints.
static bool parse_duration(const char *value, double *seconds) {
    static const char units[] = "smhd";
    static const double unit_seconds[] = {1, 60, 3600, 86400};
    char *end;
    double days = 0, number = strtod(value, &end);
    if (end == value)
        return false;
    const char *unit = *end && !end[1] ? strchr(units, *end) : NULL;
    if (unit) {
        *seconds = number * unit_seconds[unit - units];
        return *seconds > 0 && isfinite(*seconds);
    }
    bool has_days = *end == '-';
    if (has_days) {
        days = number;
        number = strtod(end + 1, &end);
    }
    int colons = 0;
    for (; *end == ':' && end[1] >= '0' && end[1] <= '9'; colons++)
        number = 60 * number + strtod(end + 1, &end);
    *seconds = days * unit_seconds[3] + number;
    return *end == '\0' && (has_days ? colons == 2 : colons <= 2) && *seconds > 0 &&
           isfinite(*seconds);
}

static bool set_seconds(const hc_flag *flag, const char *name, const char *value) {
    double bare;
    if (hc_parse_double(value, &bare) && bare > 0)
        hc_warn("%s %s means seconds, where Slurm's --time means minutes; write %ss or %sm", name,
                value, value, value);
    *flag->seconds = 0;
    return !*value || parse_duration(value, flag->seconds) ||
           hc_fail("%s is \"%s\", but takes a time such as 90s, 30m, 12h or 1:30:00", name, value);
}

static bool set_integer(const hc_flag *flag, const char *name, const char *value) {
    bool has_range = flag->low != 0 || flag->high != 0;
    int64_t number = 0;
    if (*value && !(hc_parse_integer(value, 10, &number) && number == (int)number &&
                    (!has_range || (number >= flag->low && number <= flag->high))))
        return has_range ? hc_fail("%s is \"%s\", but takes a whole number%s from %d to %d", name,
                                   value, flag->unit ? flag->unit : "", flag->low, flag->high)
                         : hc_fail("%s is \"%s\", but takes a whole number", name, value);
    *flag->integer = (int)number;
    return true;
}

// As in PetaVision, a run's flag takes C notation, and a key only decimals.
static bool set_seed(const hc_flag *flag, const char *name, const char *value) {
    int64_t number = 0;
    int base = flag->key && name == flag->name ? 0 : 10;
    if (*value && !(hc_parse_integer(value, base, &number) && number >= 0))
        return hc_fail("%s is \"%s\", but takes a whole number from 0 on", name, value);
    *flag->seed = (uint32_t)number;
    return *flag->seed != 0 || number == 0 ||
           hc_fail("%s is %s, whose low 32 bits are 0; choose another", name, value);
}

static bool add_numbers(hc_pool *pool, hc_array *list, const char *name, const char *value) {
    double *values = hc_pool_alloc(pool, list->count + (int64_t)strlen(value), sizeof(double));
    if (!values)
        return false;
    for (int i = 0; i < list->count; i++)
        values[i] = list->values[i];
    list->values = values;
    char *end = NULL;
    for (const char *at = value; !end || *end; at = end + 1) {
        double number = strtod(at, &end);
        if (end == at || (*end && *end != ',') || !isfinite(number))
            return hc_fail("%s is \"%s\", but takes numbers with commas between them", name, value);
        values[list->count++] = number;
    }
    return true;
}

static bool set_text(hc_pool *pool, const hc_flag *flag, const char *name, const char *value) {
    const char *kept = pool ? hc_pool_format(pool, "%s", value) : value;
    if (!kept)
        return false;
    if (flag->texts)
        return (!*value && name == flag->key) || hc_list_add(pool, flag->texts, (void *)kept);
    *flag->text = *value ? kept : NULL;
    return true;
}

bool hc_set_flag(hc_pool *pool, const hc_flag *flag, const char *name, const char *value) {
    if (flag->value_is_optional && strcmp(value, "-") == 0)
        value = "";
    if (flag->is_set)
        return parse_switch(value, flag->is_set) ||
               hc_fail("%s is \"%s\", but takes true or false", name, value);
    if (flag->number)
        return (hc_parse_double(value, flag->number) && isfinite(*flag->number)) ||
               hc_fail("%s is \"%s\", but takes a number", name, value);
    if (flag->seconds)
        return set_seconds(flag, name, value);
    if (flag->numbers)
        return add_numbers(pool, flag->numbers, name, value);
    if (flag->seed)
        return set_seed(flag, name, value);
    return flag->integer ? set_integer(flag, name, value) : set_text(pool, flag, name, value);
}

typedef struct {
    hc_syntax syntax;
    const hc_flag *flags[MOST_FLAGS];
    bool is_given[MOST_FLAGS];
    int flag_count;
    char **next, **end; // the words that are left
} parser;

// The flag's place in the parser's list, or -1.
static int find_flag(const parser *p, const char *name) {
    for (int i = 0; i < p->flag_count; i++)
        if (strcmp(p->flags[i]->name, name) == 0)
            return i;
    return -1;
}

static bool refuse_flag(const parser *p, const char *name) {
    hc_guess guess = {.word = name};
    for (int i = 0; i < p->flag_count && strlen(name) > 2; i++)
        hc_guess_offer(&guess, p->flags[i]->name);
    return hc_fail("there is no flag \"%s\"%s (--help lists them)", name, hc_guess_hint(&guess));
}

static bool check_repeat(parser *p, int index) {
    const hc_flag *flag = p->flags[index];
    bool is_lost = p->is_given[index] && !flag->texts && !flag->numbers;
    p->is_given[index] = true;
    if (is_lost && flag->key)
        return hc_fail("%s is given twice", flag->name);
    if (is_lost && !flag->is_set)
        hc_warn("%s is given twice, and the last one counts", flag->name);
    return true;
}

// `joined` is what follows an equals sign in the flag's own word, or NULL.
static bool read_value(parser *p, const hc_flag *flag, const char *joined) {
    if (flag->is_set) {
        *flag->is_set = true;
        return !joined || hc_fail("%s takes no value", flag->name);
    }
    const char *value = joined;
    if (!value && p->next < p->end && !(flag->value_is_optional && **p->next == '-'))
        value = *p->next++;
    if (!flag->value_is_optional && (!value || (!*value && !flag->key)))
        return hc_fail("%s needs a value (--help says which)", flag->name);
    return hc_set_flag(p->syntax.pool, flag, flag->name, value ? value : "");
}

static bool read_flag(parser *p, const char *word) {
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    int index = find_flag(p, name);
    const char *equals = strchr(word, '=');
    return index < 0 ? refuse_flag(p, name)
                     : check_repeat(p, index) &&
                           read_value(p, p->flags[index], equals ? equals + 1 : NULL);
}

// They replace those that a config file has given.
static bool read_rest(parser *p, const hc_flag *flag) {
    *flag->texts = (hc_list){0};
    while (p->next < p->end)
        if (!hc_set_flag(p->syntax.pool, flag, flag->name, *p->next++))
            return false;
    return true;
}

static bool refuse_operand(hc_syntax syntax, const char *word) {
    if (hc_starts_with_dash(word))
        return hc_fail("\"%s\" starts with a dash, but a flag takes a plain hyphen (-)", word);
    return hc_fail("\"%s\" is no flag and follows none; %s", word, syntax.operands);
}

static void add_flags(parser *p, const hc_flag *table) {
    for (; hc_is_flag(table) && p->flag_count < MOST_FLAGS; table++)
        if (table->name)
            p->flags[p->flag_count++] = table;
}

bool hc_read_command_line(hc_syntax syntax, int *count, char **arguments) {
    parser p = {syntax, .next = arguments, .end = *count > 0 ? arguments + *count : arguments};
    add_flags(&p, syntax.flags);
    add_flags(&p, syntax.more);
    int rest = find_flag(&p, "--");
    bool ok = true, takes_flags = true;
    for (*count = 0; ok && p.next < p.end;) {
        char *word = *p.next++;
        if (takes_flags && strcmp(word, "--") == 0) {
            takes_flags = false;
            ok = rest < 0 || read_rest(&p, p.flags[rest]);
        } else if (takes_flags && word[0] == '-') {
            ok = read_flag(&p, word);
        } else if (syntax.most == 0) {
            ok = refuse_operand(syntax, word);
        } else {
            arguments[(*count)++] = word;
        }
    }
    return ok && ((*count >= syntax.fewest && *count <= syntax.most) ||
                  hc_fail("expected: hypercol %s %s", syntax.command, syntax.operands));
}
