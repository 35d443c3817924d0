// Splits CSV text into rows and cells, as RFC 4180 has it, with any delimiter.
#ifndef HC_IO_CSV_H
#define HC_IO_CSV_H

#include "base/memory.h"

typedef struct {
    const char *at;
    int64_t line; // of `at`, from 1
    char delimiter;
} hc_csv_cursor;

// Starts as zeros, and keeps its buffers from one row to the next.
typedef struct {
    hc_csv_cursor start;
    int count; // up to the last cell that is not empty
    hc_buffer text, offsets;
} hc_csv_row;

// Moves to the next row that has a cell that is not empty. False at the end, and with an error.
bool hc_csv_next_row(hc_csv_cursor *cursor, hc_csv_row *row);
// Without quotes and the white space around it. Cells beyond the row's end are empty.
const char *hc_csv_cell(const hc_csv_row *row, int index);
// The first cell from `first` on that has this text, or -1.
int hc_csv_find(const hc_csv_row *row, const char *text, int first);
void hc_csv_row_free(hc_csv_row *row);

// Appends a cell of a table with commas, in quotes if it needs them.
bool hc_csv_quote(const char *cell, hc_buffer *line);
// The same for a file that people open: a ' goes before what a spreadsheet would run as a formula.
bool hc_csv_quote_as_text(const char *cell, hc_buffer *line);

#endif
