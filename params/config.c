// The config file, in both spellings: PetaVision's `Key:value`, and INI's `Key = value`.
//
// iniparser reads INI values: quotes and trailing comments. It is given one line at a time, since
// it forgets line numbers and order, and only lines that it cannot misread in silence.
#include "params/options.h"

#include "base/log.h"
#include "base/path.h"
#include "base/text.h"
#include "params/lookalikes.h"

#include <ctype.h>
#include <errno.h>
#include <iniparser/iniparser.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_INI_VALUE = 1000 };

// iniparser 4.1 reads only from a named file. One line fits in any pipe.
static dictionary *load_ini_line(const char *value) {
    int ends[2];
    if (pipe(ends) != 0)
        return NULL;
    bool written = dprintf(ends[1], "value = %s\n", value) > 0;
    close(ends[1]);
    char name[32];
    snprintf(name, sizeof name, "/dev/fd/%d", ends[0]);
    dictionary *parsed = written ? iniparser_load(name) : NULL;
    close(ends[0]);
    return parsed;
}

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

static bool read_ini_value(hc_options *options, const hc_option *option, const char *key,
                           char *value) {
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
    if (!is_quoted && hc_option_takes_text(option) && strpbrk(value, "#;"))
        return read_unquoted_name(key, value) && hc_set_key(options, option, hc_trim(value));
    if (strlen(value) > LONGEST_INI_VALUE)
        return hc_fail("an INI value may have %d characters; write this one as %s:value",
                       LONGEST_INI_VALUE, key);
    // iniparser 4.2 takes a backslash in quotes for an escape, where 4.1 keeps it.
    if (is_quoted && strchr(value, '\\')) {
        value[strlen(value) - 1] = '\0';
        return hc_set_key(options, option, value + 1);
    }
    dictionary *parsed = load_ini_line(value);
    if (!parsed)
        return hc_fail("cannot parse the value of %s: %s", key, strerror(errno));
    bool ok = hc_set_key(options, option, iniparser_getstring(parsed, ":value", ""));
    iniparser_freedict(parsed);
    return ok;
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

static bool read_line(hc_options *options, const char *where, char *line) {
    const char *section_end = line[0] == '[' ? strchr(line, ']') : NULL;
    if (is_comment(section_end ? section_end + 1 : line))
        return true;
    char *separator = strpbrk(line, ":=");
    if (!separator)
        return hc_fail("expected Key:value or Key = value, but found \"%.200s\"", line);
    bool is_ini = *separator == '=';
    *separator = '\0';
    char *key = hc_trim(line), *value = hc_trim(separator + 1);
    const hc_option *option = hc_find_key(key);
    if (option && hc_option_takes_text(option))
        warn_of_odd_name(where, key, value, is_ini);
    return option && (is_ini ? read_ini_value(options, option, key, value)
                             : hc_set_key(options, option, value));
}

bool hc_parse_config(hc_options *options, const char *file, char *text) {
    if (hc_has_extension(file, ".params") || hc_has_extension(file, ".lua"))
        return hc_fail("a first argument without a flag is a config file; did you mean -p %s?",
                       file);
    int number = 1;
    for (char *line; (line = hc_next_line(&text)); number++) {
        hc_path where = hc_path_format("%s:%d", file, number);
        if (!read_line(options, where.text, line)) {
            hc_error_prefix("%s: ", where.text);
            return false;
        }
    }
    return true;
}
