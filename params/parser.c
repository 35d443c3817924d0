// The grammar of the params language:
//   file      = { directive | group | sweep }
//   directive = name "=" number ";"
//   group     = name string "=" "{" [ "#include" string ";" ] { setting } "}" ";"
//   setting   = [ "@" ] name "=" value ";"
//   sweep     = "ParameterSweep" string ":" name "=" "{" { value ";" } "}" ";"
#include "params/document.h"

#include "base/limits.h"
#include "base/log.h"
#include "params/lexer.h"
#include "params/lookalikes.h"
#include "params/source.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

typedef struct {
    hc_document *document;
    hc_pool *pool;
    hc_lexer lexer;
    hc_token token, previous;
    bool disabled; // groups must still parse, but are dropped unchecked
} parser;

static bool advance(parser *p) {
    p->previous = p->token;
    return hc_next_token(&p->lexer, &p->token);
}

static bool expected(const parser *p, const char *what) {
    const char *file = p->lexer.file;
    hc_token found = p->token, after = p->previous;
    if (found.kind == HC_TOKEN_END)
        return hc_fail("%s:%d: expected %s, but the file ends", file, after.line, what);
    if (after.length == 0)
        return hc_fail("%s:%d: expected %s, but found %.*s", file, found.line, what, found.length,
                       found.start);
    // A missing semicolon belongs to the line that lacks it.
    int line = strcmp(what, "\";\"") == 0 ? after.line : found.line;
    bool decimal_comma = after.kind == HC_TOKEN_NUMBER && found.kind == ',';
    return hc_fail("%s:%d: expected %s after %.*s, but found %.*s%s", file, line, what,
                   after.length, after.start, found.length, found.start,
                   decimal_comma ? " (fractions take a point, and arrays take brackets)" : "");
}

static bool take(parser *p, char punctuation) {
    const char quoted[] = {'"', punctuation, '"', '\0'};
    return p->token.kind == punctuation ? advance(p) : expected(p, quoted);
}

static bool take_text(parser *p, int kind, const char *what, const char **text) {
    if (p->token.kind != kind)
        return expected(p, what);
    *text = hc_token_text(p->pool, &p->lexer, p->token);
    return *text && advance(p);
}

static const char *here(const parser *p) {
    return hc_pool_format(p->pool, "%s:%d", p->lexer.file, p->token.line);
}

static bool take_numbers(parser *p, bool is_array, hc_array *numbers) {
    HC_SCOPED(hc_buffer) list = {0};
    bool ok;
    do {
        ok = (!is_array || advance(p)) &&
             (p->token.kind == HC_TOKEN_NUMBER || expected(p, "a number")) &&
             hc_buffer_append(&list, &p->token.number, sizeof(double)) && advance(p);
    } while (ok && is_array && p->token.kind == ',');
    numbers->count = HC_ITEM_COUNT(double, list);
    numbers->values = ok ? hc_pool_alloc(p->pool, numbers->count, sizeof(double)) : NULL;
    if (numbers->values)
        memcpy(numbers->values, list.data, list.size);
    return numbers->values && (!is_array || take(p, ']'));
}

// ["Left", "Right"] is another way to write "Left, Right".
static bool take_names(parser *p, const char **text) {
    HC_SCOPED(hc_buffer) list = {0};
    bool ok;
    do {
        ok = advance(p) && take_text(p, HC_TOKEN_STRING, "a name in quotes", text) &&
             hc_buffer_format(&list, "%s%s", list.size > 0 ? ", " : "", *text);
    } while (ok && p->token.kind == ',');
    *text = ok ? hc_pool_format(p->pool, "%s", hc_buffer_text(&list)) : NULL;
    return *text && take(p, ']');
}

// In any letter case.
static bool is_word(hc_token token, const char *word) {
    return token.length == (int)strlen(word) && strncasecmp(token.start, word, strlen(word)) == 0;
}

static bool take_value(parser *p, hc_setting *setting) {
    int kind = p->token.kind;
    hc_lexer lookahead = p->lexer;
    hc_token next = {HC_TOKEN_END};
    if (kind == '[' && !hc_next_token(&lookahead, &next))
        return false;
    if (kind == HC_TOKEN_NUMBER || (kind == '[' && next.kind != HC_TOKEN_STRING)) {
        setting->kind = kind == '[' ? HC_GIVEN_ARRAY : HC_GIVEN_NUMBER;
        return take_numbers(p, kind == '[', &setting->numbers);
    }
    setting->kind = HC_GIVEN_TEXT;
    if (kind == '[')
        return take_names(p, &setting->text);
    if (kind == HC_TOKEN_NULL)
        return advance(p);
    if (is_word(p->token, "true") || is_word(p->token, "false"))
        return hc_fail("%s:%d: write %.*s in lower case", p->lexer.file, p->token.line,
                       p->token.length, p->token.start);
    return take_text(p, HC_TOKEN_STRING, "a number, true, false, a \"string\", NULL or an [array]",
                     &setting->text);
}

static bool take_include(parser *p, hc_group *group) {
    const char *where = here(p), *word = "", *name = "";
    if (!where || !advance(p) || !take_text(p, HC_TOKEN_NAME, "include", &word))
        return false;
    if (strcmp(word, "include") != 0)
        return hc_fail("%s: \"#\" starts only #include; a comment starts with //", where);
    if (!take_text(p, HC_TOKEN_STRING, "a group's name in quotes", &name) || !take(p, ';'))
        return false;
    if (p->disabled)
        return true;
    if (group->settings.count > 0)
        return hc_fail("%s: %s: #include must come before all settings", where, group->name);
    const hc_group *source = hc_find_group(p->document, name);
    if (!source)
        return hc_fail("%s: %s: #include \"%s\": no earlier group has that name", where,
                       group->name, name);
    if (strcmp(source->keyword, group->keyword) != 0)
        hc_warn("%s: %s: this %s includes %s, which is a %s", where, group->name, group->keyword,
                name, source->keyword);
    HC_EACH (const hc_setting, setting, source->settings)
        if (!hc_group_set(p->pool, group, *setting))
            return false;
    return true;
}

static bool check_setting(const hc_group *group, const hc_setting *setting, bool replaces) {
    static const char *const kinds[] = {"a number", "an array", "a string"};
    const hc_setting *earlier = hc_find_setting(group->settings, setting->name);
    const char *where = setting->where, *name = setting->name;
    if (!earlier && group->settings.count == HC_MOST_SETTINGS)
        return hc_fail("%s: %s: the limit is %d settings in a group", where, group->name,
                       HC_MOST_SETTINGS);
    if (earlier && !replaces)
        return hc_fail("%s: %s: %s is already set, at %s; write @%s to replace it", where,
                       group->name, name, earlier->where, name);
    if (!earlier && replaces)
        return hc_fail("%s: %s: @%s has nothing to replace; leave out the @", where, group->name,
                       name);
    if (earlier && earlier->kind != setting->kind)
        return hc_fail("%s: %s: @%s is %s, but replaces %s", where, group->name, name,
                       kinds[setting->kind], kinds[earlier->kind]);
    return true;
}

static bool take_setting(parser *p, hc_group *group) {
    bool replaces = p->token.kind == '@';
    hc_setting setting = {.where = here(p)};
    return setting.where && (!replaces || advance(p)) &&
           take_text(p, HC_TOKEN_NAME, "a parameter's name or \"}\"", &setting.name) &&
           take(p, '=') && take_value(p, &setting) && take(p, ';') &&
           (p->disabled ||
            (check_setting(group, &setting, replaces) && hc_group_set(p->pool, group, setting)));
}

static bool check_group_name(const parser *p, const hc_group *group) {
    bool valid = isalnum((unsigned char)group->name[0]);
    for (const char *c = group->name; *c; c++)
        valid = valid && (isalnum((unsigned char)*c) || *c == '_');
    if (!valid)
        return hc_fail("%s: \"%s\" cannot name a group: names become file names, so they take "
                       "only letters, digits and _, and do not start with _",
                       group->where, group->name);
    if (strlen(group->name) > HC_LONGEST_NAME)
        return hc_fail("%s: the name \"%.40s...\" is too long for the files that get it; the limit "
                       "is %d characters",
                       group->where, group->name, HC_LONGEST_NAME);
    const hc_group *twin = hc_find_group(p->document, group->name);
    return !twin || hc_fail("%s: %s: there is already a group of this name, at %s", group->where,
                            group->name, twin->where);
}

static bool add_group(hc_document *document, hc_group *group) {
    if (document->groups.count == HC_MOST_GROUPS)
        return hc_fail("%s: %s: the limit is %d groups", group->where, group->name, HC_MOST_GROUPS);
    return hc_list_add(document->pool, &document->groups, group) &&
           hc_index_add(document->pool, &document->groups_by_name, group->name, group);
}

static bool take_group(parser *p, const char *keyword, const char *where) {
    hc_group *group = hc_pool_alloc(p->pool, 1, sizeof *group);
    if (!group)
        return false;
    *group = (hc_group){.keyword = keyword, .name = "", .where = where};
    bool ok = take_text(p, HC_TOKEN_STRING, "the group's name in quotes", &group->name) &&
              (p->disabled || check_group_name(p, group)) && take(p, '=') && take(p, '{');
    while (ok && p->token.kind != '}')
        ok = p->token.kind == '#' ? take_include(p, group) : take_setting(p, group);
    return ok && advance(p) && take(p, ';') && (p->disabled || add_group(p->document, group));
}

static bool take_sweep(parser *p, const char *where) {
    if (p->document->sweeps.count == HC_MOST_SWEEPS)
        return hc_fail("%s: the limit is %d ParameterSweep groups", where, HC_MOST_SWEEPS);
    hc_sweep *sweep = hc_pool_alloc(p->pool, 1, sizeof *sweep);
    if (!sweep)
        return false;
    sweep->where = where;
    bool ok = take_text(p, HC_TOKEN_STRING, "a group's name in quotes", &sweep->group) &&
              take(p, ':') && take_text(p, HC_TOKEN_NAME, "a parameter's name", &sweep->param) &&
              take(p, '=') && take(p, '{');
    while (ok && p->token.kind != '}') {
        hc_setting *value = hc_list_new(p->pool, &sweep->values, sizeof *value);
        if (!value)
            return false;
        *value = (hc_setting){.name = sweep->param, .where = here(p)};
        ok = value->where && take_value(p, value) && take(p, ';');
    }
    return ok && advance(p) && take(p, ';') &&
           (p->disabled || hc_list_add(p->pool, &p->document->sweeps, sweep));
}

static bool take_directive(parser *p, const char *name, const char *where) {
    hc_array value;
    if (!advance(p) || !take_numbers(p, false, &value) || !take(p, ';'))
        return false;
    if (strcmp(name, "disable") == 0)
        p->disabled = value.values[0] != 0;
    else if (strcmp(name, "debugParsing") != 0)
        hc_warn_and_keep("%s: %s stands outside any group, and has no effect", where, name);
    return true;
}

static bool take_statement(parser *p) {
    const char *where = here(p), *word = "";
    if (!where || !take_text(p, HC_TOKEN_NAME, "a keyword such as HyPerCol", &word))
        return false;
    if (p->token.kind == '=')
        return take_directive(p, word, where);
    if (strcmp(word, "BatchSweep") == 0)
        return p->disabled ? take_sweep(p, where)
                           : hc_fail("%s: BatchSweep has been removed; use a ParameterSweep, or "
                                     "batchMethod to share the input among a batch",
                                     where);
    return strcmp(word, "ParameterSweep") == 0 ? take_sweep(p, where) : take_group(p, word, where);
}

bool hc_parse_params(hc_document *document, const char *text) {
    // The lines of the text that a script has made are not the script's own.
    const char *file = hc_is_params_script(document->file)
                           ? hc_pool_format(document->pool, "output of %s", document->file)
                           : document->file;
    parser p = {.document = document, .pool = document->pool, .lexer = {file, text, 1}};
    bool ok = file && advance(&p);
    while (ok && p.token.kind != HC_TOKEN_END)
        ok = take_statement(&p);
    return ok;
}

bool hc_parse_value(hc_pool *pool, const char *text, hc_setting *setting) {
    parser p = {.pool = pool, .lexer = {setting->where, text, 1}};
    // A slash would start a comment, and so cut a path such as 2024/run short.
    bool is_quoted = text[0] == '"' || hc_starts_with(text, "$\"");
    bool is_path = !is_quoted && strchr(text, '/');
    if (is_path && text[0] == '[')
        return hc_fail("%s: an array cannot hold a slash; put a path in double quotes",
                       setting->where);
    if (hc_starts_with_curly_quote(text))
        return hc_fail("%s: that is a curly quote; write a straight one, or none", setting->where);
    if (!is_path && advance(&p) && take_value(&p, setting) &&
        (p.token.kind == HC_TOKEN_END || expected(&p, "nothing more"))) {
        if (setting->kind == HC_GIVEN_NUMBER)
            setting->text = text;
        return true;
    }
    if (is_quoted || text[0] == '[')
        return false;
    hc_error_clear();
    setting->kind = HC_GIVEN_TEXT;
    setting->numbers = (hc_array){0};
    setting->text = text;
    return true;
}
