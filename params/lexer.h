// The tokens of the params language.
#ifndef HC_PARAMS_LEXER_H
#define HC_PARAMS_LEXER_H

#include "base/memory.h"

// The kinds of token. A punctuation mark's kind is its character.
enum { HC_TOKEN_END = 0, HC_TOKEN_NAME = 256, HC_TOKEN_NUMBER, HC_TOKEN_STRING, HC_TOKEN_NULL };

typedef struct {
    int kind, line;
    const char *start; // in the text; a string includes its quotes
    int length;
    double number;
} hc_token;

// A position in the text of a params file.
typedef struct {
    const char *file, *cursor;
    int line;
} hc_lexer;

// Skips white space and comments, and reads a token. An error names the file and the line.
bool hc_next_token(hc_lexer *lexer, hc_token *token);
// A copy of a name, or of what a string means. In $"...", \xHH stands for any byte.
char *hc_token_text(hc_pool *pool, const hc_lexer *lexer, hc_token token);

#endif
