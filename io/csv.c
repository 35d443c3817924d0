#include "io/csv.h"

#include "base/error.h"
#include "base/text.h"

#include <string.h>

// From after the opening quote to after the closing one. A quote within is doubled.
static bool take_quoted(hc_csv_cursor *cursor, hc_buffer *text) {
    for (int64_t line = cursor->line;;) {
        const char *quote = strchr(cursor->at, '"');
        if (!quote)
            return hc_fail("line %lld opens a quote that is never closed", (long long)line);
        bool is_doubled = quote[1] == '"';
        if (!hc_buffer_append(text, cursor->at, (size_t)(quote - cursor->at) + is_doubled))
            return false;
        for (; cursor->at <= quote + is_doubled; cursor->at++)
            cursor->line += *cursor->at == '\n';
        if (!is_doubled)
            return true;
    }
}

static bool take_cell(hc_csv_cursor *cursor, hc_csv_row *row) {
    size_t start = row->text.size;
    cursor->at += strspn(cursor->at, " ");
    if (*cursor->at == '"') {
        cursor->at++;
        if (!take_quoted(cursor, &row->text))
            return false;
    }
    size_t length = strcspn(cursor->at, (const char[]){cursor->delimiter, '\n', '\0'});
    if (!hc_buffer_append(&row->text, cursor->at, length) || !hc_buffer_append(&row->text, "", 1))
        return false;
    cursor->at += length;
    const char *cell = hc_trim(row->text.data + start);
    size_t offset = (size_t)(cell - row->text.data);
    if (cell[0] != '\0')
        row->count = (int)(row->offsets.size / sizeof offset) + 1;
    return hc_buffer_append(&row->offsets, &offset, sizeof offset);
}

bool hc_csv_next_row(hc_csv_cursor *cursor, hc_csv_row *row) {
    for (row->count = 0; row->count == 0 && *cursor->at != '\0'; cursor->line++) {
        row->start = *cursor;
        row->text.size = row->offsets.size = 0;
        for (bool goes_on = true; goes_on; cursor->at += *cursor->at != '\0') {
            if (!take_cell(cursor, row))
                return false;
            goes_on = *cursor->at == cursor->delimiter;
        }
    }
    return row->count > 0;
}

const char *hc_csv_cell(const hc_csv_row *row, int index) {
    return index < row->count ? row->text.data + ((const size_t *)row->offsets.data)[index] : "";
}

int hc_csv_find(const hc_csv_row *row, const char *text, int first) {
    for (int index = first; index < row->count; index++)
        if (strcmp(hc_csv_cell(row, index), text) == 0)
            return index;
    return -1;
}

void hc_csv_row_free(hc_csv_row *row) {
    hc_buffer_free(&row->text);
    hc_buffer_free(&row->offsets);
}

static bool quote(const char *prefix, const char *cell, hc_buffer *line) {
    const char *mark = strpbrk(cell, ",;\t \"\r\n") ? "\"" : "";
    bool ok = hc_buffer_format(line, "%s%s", mark, prefix);
    for (; ok && *cell; cell++)
        ok = *cell == '"' ? hc_buffer_append(line, "\"\"", 2) : hc_buffer_append(line, cell, 1);
    return ok && hc_buffer_format(line, "%s", mark);
}

bool hc_csv_quote(const char *cell, hc_buffer *line) {
    return quote("", cell, line);
}

bool hc_csv_quote_as_text(const char *cell, hc_buffer *line) {
    double number;
    bool is_formula = strspn(cell, "=+-@\t\r") > 0 && !hc_parse_double(cell, &number);
    return quote(is_formula ? "'" : "", cell, line);
}
