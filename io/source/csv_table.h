// A CSV file as a table of numbers: its delimiter, its header, and the columns that are wanted.
#ifndef HC_IO_SOURCE_CSV_TABLE_H
#define HC_IO_SOURCE_CSV_TABLE_H

#include "io/csv.h"
#include "io/source/source.h"

// Starts as zeros.
typedef struct {
    const hc_csv_selection *wanted;
    hc_buffer text;
    hc_csv_cursor body; // the first row of values
    hc_csv_row names, classes, row;
    int width;         // of the whole table
    int name_column;   // or -1
    int count;         // of the columns that are wanted
    hc_buffer columns; // their numbers, as int
} hc_csv_table;

// Finds `count` columns in the table's text. No message here names the file.
bool hc_csv_table_open(hc_csv_table *table, const hc_csv_selection *wanted, int64_t count);
// Reads the wanted columns of `table->row`.
bool hc_csv_table_values(const hc_csv_table *table, float *values);
void hc_csv_table_free(hc_csv_table *table);

#endif
