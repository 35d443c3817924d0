#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_GUESS = 64 };

bool hc_starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

bool hc_ends_with(const char *text, const char *end) {
    size_t length = strlen(text), end_length = strlen(end);
    return length >= end_length && strcmp(text + length - end_length, end) == 0;
}

bool hc_is_among_words(const char *word, const char *words) {
    size_t length = strlen(word);
    for (const char *at = words; length > 0 && (at = strstr(at, word)); at += length)
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0'))
            return true;
    return false;
}

char *hc_trim(char *text) {
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    return text;
}

char *hc_next_line(char **cursor) {
    char *line = *cursor;
    if (hc_is_empty(line))
        return NULL;
    *cursor = strchr(line, '\n');
    if (*cursor)
        *(*cursor)++ = '\0';
    return hc_trim(line);
}

bool hc_parse_integer(const char *text, int base, int64_t *value) {
    char *end;
    errno = 0;
    *value = strtoll(text, &end, base);
    return end != text && *end == '\0' && errno == 0;
}

bool hc_parse_double(const char *text, double *value) {
    char *end;
    *value = strtod(text, &end);
    return end != text && *end == '\0' && isfinite(*value);
}

static hc_number_text format_shortest(double value, bool single) {
    hc_number_text number;
    if (value == floor(value) && fabs(value) < 1e15) {
        snprintf(number.text, sizeof number.text, "%.0f", value);
        return number;
    }
    for (int digits = 1; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(number.text, sizeof number.text, "%.*g", digits, value);
        double read = strtod(number.text, NULL);
        if (single ? (float)read == (float)value : read == value)
            break;
    }
    return number;
}

hc_number_text hc_format_double(double value) {
    return format_shortest(value, false);
}

hc_number_text hc_format_float(float value) {
    return format_shortest(value, true);
}

hc_number_text hc_format_bytes(double bytes) {
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB", "EB"};
    int unit = 0;
    for (; bytes >= 999.5 && unit + 1 < HC_COUNT(units); unit++)
        bytes /= 1000;
    hc_number_text out;
    snprintf(out.text, sizeof out.text, "%.3g %s", bytes, units[unit]);
    return out;
}

hc_number_text hc_format_duration(double seconds) {
    hc_number_text out;
    double whole = round(seconds), minutes = floor(whole / 60);
    if (whole < 60)
        snprintf(out.text, sizeof out.text, "%.*f s", seconds < 10 ? 1 : 0, seconds);
    else if (minutes < 60)
        snprintf(out.text, sizeof out.text, "%.0f min %02.0f s", minutes, fmod(whole, 60));
    else
        snprintf(out.text, sizeof out.text, "%.6g h %02.0f min", floor(minutes / 60),
                 fmod(minutes, 60));
    return out;
}

// Levenshtein distance, blind to letter case.
static int edit_distance(const char *a, const char *b, int b_length) {
    int row[LONGEST_GUESS + 1];
    for (int j = 0; j <= b_length; j++)
        row[j] = j;
    for (; *a; a++) {
        int diagonal = row[0]++;
        for (int j = 1; j <= b_length; j++) {
            int differs = tolower((unsigned char)*a) != tolower((unsigned char)b[j - 1]);
            int best = hc_min(diagonal + differs, 1 + hc_min(row[j], row[j - 1]));
            diagonal = row[j];
            row[j] = best;
        }
    }
    return row[b_length];
}

void hc_guess_offer(hc_guess *guess, const char *candidate) {
    int length = (int)strnlen(candidate, LONGEST_GUESS + 1);
    if (length > LONGEST_GUESS)
        return;
    int distance = edit_distance(guess->word, candidate, length);
    bool close = distance <= hc_min(3, (length + 1) / 3);
    if (close && (!guess->best || distance < guess->distance)) {
        guess->best = candidate;
        guess->distance = distance;
    }
}

const char *hc_guess_hint(hc_guess *guess) {
    if (!guess->best)
        return "";
    snprintf(guess->hint, sizeof guess->hint, "; did you mean \"%s\"?", guess->best);
    return guess->hint;
}
