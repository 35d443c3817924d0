// The lines of any probe's file, or of a trainer's log, as rows of numbers in named columns.
// The file may have been saved again by a spreadsheet.
#ifndef HC_APP_PLOT_TABLE_H
#define HC_APP_PLOT_TABLE_H

#include "io/lines.h"

enum { HC_MOST_COLUMNS = 64 };

typedef struct {
    hc_lines lines;
    bool may_be_growing;          // so a last line without its end is not yet one
    bool ignores_last_column;     // so such a line will do once it has reached that column
    char separator, decimal_mark; // a spreadsheet may have changed them
    bool has_rows, is_quotient;
    bool is_text[HC_MOST_COLUMNS]; // the cells of a row that belong to no column
    int columns;                   // these two are known once there has been a header or a row
    char names[HC_MOST_COLUMNS][64];
    double values[HC_MOST_COLUMNS];
} hc_table;

// Close `lines.file` even if this fails.
bool hc_table_open(hc_table *table, const char *path, bool may_be_growing);
// False at the end, and with an error pending on a failure.
bool hc_table_next(hc_table *table);
// -1 if there is none.
int hc_table_column(const hc_table *table, const char *name);

#endif
