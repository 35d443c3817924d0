// Helpers for the text that people write: lines, numbers and misspelt names.
#ifndef HC_BASE_TEXT_H
#define HC_BASE_TEXT_H

#include "base/common.h"

static inline bool hc_is_empty(const char *text) {
    return !text || text[0] == '\0';
}

bool hc_starts_with(const char *text, const char *start);
bool hc_ends_with(const char *text, const char *end);
// Whether the word is one of `words`, which are separated by spaces.
bool hc_is_among_words(const char *word, const char *words);
// Cuts white space from both ends, in place.
char *hc_trim(char *text);
// Ends the line at *cursor in place and moves on. Returns it trimmed, or NULL after the last one.
char *hc_next_line(char **cursor);

// The whole text must be the number. These leave no error message.
bool hc_parse_integer(const char *text, int base, int64_t *value);
bool hc_parse_double(const char *text, double *value);

typedef struct {
    char text[32];
} hc_number_text;

// The shortest decimal text that reads back as the same value.
hc_number_text hc_format_double(double value);
hc_number_text hc_format_float(float value);
// Such as "42 s" or "3 h 05 min".
hc_number_text hc_format_duration(double seconds);
// Such as "512 B" or "1.25 GB", in powers of 1000.
hc_number_text hc_format_bytes(double bytes);

// Finds what a misspelt word was meant to be: set `word`, offer the candidates, ask for the hint.
typedef struct {
    const char *word, *best;
    int distance;
    char hint[160];
} hc_guess;

void hc_guess_offer(hc_guess *guess, const char *candidate);
// `; did you mean "X"?`, or nothing if no candidate was close.
const char *hc_guess_hint(hc_guess *guess);

#endif
