#include "params/lexer.h"

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "column/interface/param.h"
#include "params/lookalikes.h"

#include <stdlib.h>
#include <string.h>

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
#define DIGITS "0123456789"

static bool is_one_of(char c, const char *set) {
    return c != '\0' && strchr(set, c);
}

// As in PetaVision, any slash hides the rest of its line, which surprises those who know C.
static void skip_comment(hc_lexer *lexer) {
    const char *start = lexer->cursor, *end = start + strcspn(start, "\n"), *hidden = start;
    if (start[1] == '*') {
        hidden = memmem(start, (size_t)(end - start), "*/", 2);
        hidden = hidden ? hidden + 2 : end;
    }
    size_t length = (size_t)(end - hidden);
    const char *plain_comment = memmem(hidden, length, "//", 2);
    if (memchr(hidden, '=', plain_comment ? (size_t)(plain_comment - hidden) : length))
        hc_warn_and_keep("%s:%d: a \"/\" makes a comment of the whole rest of this line, so the "
                         "setting there is not read",
                         lexer->file, lexer->line);
    lexer->cursor = end;
}

static void skip_space_and_comments(hc_lexer *lexer) {
    for (;;) {
        if (*lexer->cursor == '/')
            skip_comment(lexer);
        else if (is_one_of(*lexer->cursor, " \t\r\n"))
            lexer->line += *lexer->cursor++ == '\n';
        else
            return;
    }
}

static bool read_word(hc_token *token, int sign_length) {
    static const struct {
        const char *word;
        int kind;
        double number;
    } reserved[] = {{"true", HC_TOKEN_NUMBER, 1},
                    {"false", HC_TOKEN_NUMBER, 0},
                    {"infinity", HC_TOKEN_NUMBER, HC_INFINITY},
                    {"+infinity", HC_TOKEN_NUMBER, HC_INFINITY},
                    {"-infinity", HC_TOKEN_NUMBER, -HC_INFINITY},
                    {"NULL", HC_TOKEN_NULL, 0}};
    token->kind = HC_TOKEN_NAME;
    token->length = sign_length + (int)strspn(token->start + sign_length, LETTERS DIGITS "_");
    for (int i = 0; i < HC_COUNT(reserved); i++) {
        if ((int)strlen(reserved[i].word) == token->length &&
            hc_starts_with(token->start, reserved[i].word)) {
            token->kind = reserved[i].kind;
            token->number = reserved[i].number;
            return true;
        }
    }
    return sign_length == 0 || hc_fail("\"%.*s\" is not a number", token->length, token->start);
}

static bool read_number(hc_token *token) {
    char *end;
    token->kind = HC_TOKEN_NUMBER;
    token->number = strtod(token->start, &end);
    token->length = (int)strspn(token->start, LETTERS DIGITS "_.+-");
    bool is_decimal = (int)strspn(token->start, DIGITS ".+-eE") == token->length;
    if (!is_decimal || end != token->start + token->length)
        return hc_fail("\"%.*s\" is not a number", token->length, token->start);
    return isfinite(token->number) || hc_fail("%.*s is too large", token->length, token->start);
}

static bool read_string(hc_token *token) {
    token->kind = HC_TOKEN_STRING;
    int opening = *token->start == '$' ? 2 : 1;
    token->length = opening + 1 + (int)strcspn(token->start + opening, "\"\n");
    return token->start[token->length - 1] == '"' ||
           hc_fail("this string has no closing quote on its line");
}

static bool refuse_character(const char *at) {
    if (*at == '\'' || hc_starts_with_curly_quote(at))
        return hc_fail("strings take straight double quotes (\")");
    if (hc_starts_with_dash(at))
        return hc_fail("a minus sign is a plain hyphen (-), not a dash");
    if (*at == '*')
        return hc_fail(
            "unexpected \"*\": there is no arithmetic, and a comment ends with its line");
    if (*at > ' ' && *at <= '~')
        return hc_fail("unexpected character \"%c\"", *at);
    return hc_fail("unexpected byte 0x%02X, perhaps an invisible character", (unsigned char)*at);
}

static bool read_token(hc_token *token) {
    const char *at = token->start;
    if (*at == '\0' || is_one_of(*at, "={};[],:@#")) {
        token->kind = (unsigned char)*at;
        token->length = *at != '\0';
        return true;
    }
    if (*at == '"' || hc_starts_with(at, "$\""))
        return read_string(token);
    int sign_length = is_one_of(*at, "+-");
    if (is_one_of(at[sign_length], LETTERS))
        return read_word(token, sign_length);
    return is_one_of(*at, DIGITS ".+-") ? read_number(token) : refuse_character(at);
}

bool hc_next_token(hc_lexer *lexer, hc_token *token) {
    skip_space_and_comments(lexer);
    *token = (hc_token){.line = lexer->line, .start = lexer->cursor};
    if (!read_token(token))
        return hc_fail_in("%s:%d: ", lexer->file, lexer->line);
    lexer->cursor += token->length;
    return true;
}

char *hc_token_text(hc_pool *pool, const hc_lexer *lexer, hc_token token) {
    bool has_escapes = *token.start == '$';
    int quote = token.kind == HC_TOKEN_STRING, opening = quote + has_escapes;
    char *text =
        hc_pool_format(pool, "%.*s", token.length - opening - quote, token.start + opening);
    if (!text || !has_escapes)
        return text;
    char *to = text;
    for (const char *from = text; *from; from++, to++) {
        *to = *from;
        if (*from != '\\')
            continue;
        bool is_byte = from[1] == 'x' && strspn(from + 2, DIGITS "abcdefABCDEF") >= 2;
        if (!is_byte || (*to = (char)strtol((char[]){from[2], from[3], 0}, NULL, 16)) == 0) {
            hc_error_set("%s:%d: in a $\"string\", a backslash starts a byte from \\x01 to \\xFF",
                         lexer->file, token.line);
            return NULL;
        }
        from += 3;
    }
    *to = '\0';
    return text;
}
