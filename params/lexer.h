// The tokens of the params language.
#ifndef HC_PARAMS_LEXER_H
#define HC_PARAMS_LEXER_H

#include "base/memory.h"

// Punctuation stands for itself.
enum { HC_TOKEN_END = 0, HC_TOKEN_NAME = 256, HC_TOKEN_NUMBER, HC_TOKEN_STRING, HC_TOKEN_NULL };

typedef struct {
    int kind, line;
    const char *start; // with the quotes, for a string
    int length;
    double number;
} hc_token;

typedef struct {
    const char *file, *cursor;
    int line;
} hc_lexer;

bool hc_next_token(hc_lexer *lexer, hc_token *token);
// A copy of a name, or of what a string means. In $"...", \xHH stands for any byte.
char *hc_token_text(hc_pool *pool, const hc_lexer *lexer, hc_token token);

#endif
