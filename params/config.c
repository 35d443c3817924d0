#include "params/config.h"

#include "base/log.h"
#include "base/path.h"
#include "base/text.h"
#include "params/lookalikes.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_INI_VALUE = 1000 };

// A line that gives a key.
typedef struct {
    int line;
    const hc_flag *flag;
    char *value;
    bool is_raw_ini; // the value may still have quotes and a comment
} entry;

#ifdef HC_HAVE_INIPARSER

#include <iniparser/iniparser.h>

// iniparser cannot read Key:value, and forgets the order of lines and all but the last of a key. So
// it reads a copy of the file's INI lines, in which each key is the line's number.
static bool read_ini_values(hc_pool *pool, const char *file, hc_list entries) {
    FILE *copy = tmpfile();
    if (!copy)
        return hc_fail("cannot make a temporary copy of %s: %s", file, strerror(errno));
    HC_EACH (const entry, e, entries)
        if (e->is_raw_ini)
            fprintf(copy, "%d = %s\n", e->line, e->value);
    dictionary *values = fseek(copy, 0, SEEK_SET) == 0
                             ? iniparser_load(hc_path_format("/dev/fd/%d", fileno(copy)).text)
                             : NULL;
    fclose(copy);
    if (!values)
        return hc_fail("cannot read the INI values of %s", file);
    bool ok = true;
    HC_EACH (entry, e, entries) {
        const char *value = iniparser_getstring(values, hc_path_format(":%d", e->line).text, NULL);
        ok = ok && (!value || (e->value = hc_pool_format(pool, "%s", value)));
    }
    iniparser_freedict(values);
    return ok;
}

#else

static bool read_ini_values(hc_pool *pool, const char *file, hc_list entries) {
    (void)pool;
    HC_EACH (const entry, e, entries)
        if (e->is_raw_ini)
            return hc_fail("%s:%d: this build has no iniparser, and reads no INI lines. Write "
                           "%s:value, without quotes or a comment, or install it (make deps) and "
                           "run make again",
                           file, e->line, e->flag->key);
    return true;
}

#endif

static bool is_comment(const char *text) {
    text += strspn(text, " \t");
    return *text == '\0' || *text == '#' || *text == ';';
}

static bool check_quotes(const char *key, const char *value) {
    const char *closing = strchr(value + 1, value[0]);
    if (!closing)
        return hc_fail("the value of %s has no closing quote", key);
    return is_comment(closing + 1) ||
           hc_fail("the value of %s goes on after its closing quote: %s", key, closing + 1);
}

// In a name, # and ; start a comment only with white space on both sides. With none before them
// they belong to the name, and anything else could be either.
static bool read_unquoted_name(const char *key, char *value) {
    for (char *mark = value; (mark = strpbrk(mark, "#;")); mark++) {
        if (mark > value && !isspace((unsigned char)mark[-1]) && mark[1] != '\0')
            continue;
        if ((mark[1] != '\0' && !isspace((unsigned char)mark[1])) ||
            (mark > value && !isspace((unsigned char)mark[-1])))
            return hc_fail("in %s = %s, \"%s\" could be a comment or a part of the name; put the "
                           "name in double quotes",
                           key, value, mark);
        *mark = '\0';
        hc_info("%s is \"%s\"; the rest of its line is a comment.", key, hc_trim(value));
        break;
    }
    return true;
}

// Refuses what iniparser would misread in silence, and settles what its versions or the rule for
// names would read differently: 4.2 takes a backslash in quotes for an escape, and 4.1 keeps it.
static bool prepare_ini_value(entry *e, const char *key) {
    char *value = e->value;
    if (hc_starts_with_curly_quote(value))
        return hc_fail("the value of %s is in curly quotes; use straight ones (\")", key);
    bool is_quoted = value[0] == '"' || value[0] == '\'';
    if (is_quoted && !check_quotes(key, value))
        return false;
    if (is_quoted)
        strchr(value + 1, value[0])[1] = '\0';
    if (hc_ends_with(value, "\\"))
        return hc_fail("the value of %s ends in a backslash, but cannot go on in the next line",
                       key);
    if (!is_quoted && e->flag->text && strpbrk(value, "#;"))
        return read_unquoted_name(key, value);
    if (strlen(value) > LONGEST_INI_VALUE)
        return hc_fail("an INI value may have %d characters; write this one as %s:value",
                       LONGEST_INI_VALUE, key);
    e->is_raw_ini = !is_quoted || !strchr(value, '\\');
    if (!e->is_raw_ini) {
        value[strlen(value) - 1] = '\0';
        e->value++;
    }
    return true;
}

// Key:value has neither quotes nor comments, and no spelling drops a pasted no-break space. A
// folder would be made under the odd name, so say how it was read.
static void warn_of_odd_name(const char *where, const char *key, const char *value, bool is_ini) {
    bool has_ini_marks = value[0] == '"' || value[0] == '\'' || hc_starts_with_curly_quote(value);
    for (const char *mark = value; (mark = strpbrk(mark, "#;")); mark++)
        has_ini_marks |= mark == value || isspace((unsigned char)mark[-1]);
    if (has_ini_marks && !is_ini)
        hc_warn("%s: all of <%s> is the name; for quotes or a comment, write %s = ...", where,
                value, key);
    if (hc_starts_with(value, "\u00A0") || hc_ends_with(value, "\u00A0"))
        hc_warn("%s: a no-break space is a part of the name in %s", where, key);
}

static const hc_flag *find_key(const hc_flag *flags, const char *key) {
    hc_guess guess = {.word = key};
    for (const hc_flag *flag = flags; hc_is_flag(flag); flag++) {
        if (flag->key && strcasecmp(flag->key, key) == 0)
            return flag;
        if (flag->key)
            hc_guess_offer(&guess, flag->key);
    }
    hc_error_set("unknown key \"%s\"%s", key, hc_guess_hint(&guess));
    return NULL;
}

static bool split_line(const hc_flag *flags, const char *file, char *line, entry *e) {
    char *separator = strpbrk(line, ":=");
    if (!separator)
        return hc_fail("expected Key:value or Key = value, but found \"%.200s\"", line);
    bool is_ini = *separator == '=';
    *separator = '\0';
    const char *key = hc_trim(line);
    e->value = hc_trim(separator + 1);
    e->flag = find_key(flags, key);
    if (e->flag && e->flag->text)
        warn_of_odd_name(hc_path_format("%s:%d", file, e->line).text, key, e->value, is_ini);
    return e->flag && (!is_ini || prepare_ini_value(e, key));
}

bool hc_parse_config(hc_options *options, const char *file, char *text) {
    if (hc_has_extension(file, ".params") || hc_has_extension(file, ".lua"))
        return hc_fail("a first argument without a flag is a config file; did you mean -p %s?",
                       file);
    hc_run_flags flags = hc_flags_of(options);
    hc_list entries = {0};
    bool has_ini = false;
    int number = 1;
    for (char *line; (line = hc_next_line(&text)); number++) {
        const char *section_end = line[0] == '[' ? strchr(line, ']') : NULL;
        if (is_comment(section_end ? section_end + 1 : line))
            continue;
        entry *e = hc_list_new(&options->pool, &entries, sizeof *e);
        if (!e)
            return false;
        e->line = number;
        if (!split_line(flags.table, file, line, e))
            return hc_fail_in("%s:%d: ", file, e->line);
        has_ini |= e->is_raw_ini;
    }
    if (has_ini && !read_ini_values(&options->pool, file, entries))
        return false;
    HC_EACH (const entry, e, entries)
        if (!hc_set_flag(&options->pool, e->flag, e->flag->key, e->value))
            return hc_fail_in("%s:%d: ", file, e->line);
    return true;
}
