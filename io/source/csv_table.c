#include "io/source/csv_table.h"

#include "base/text.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <string.h>
#include <strings.h>

// A title or notes may stand above a header.
enum { MOST_ROWS_ABOVE = 100, MOST_SHOWN = 12, LONGEST_NUMBER = 100 };

static const char *delimiters_of(const hc_csv_table *table) {
    return table->wanted->has_decimal_comma ? "\t;" : "\t;,";
}

static hc_csv_cursor top_of(const hc_csv_table *table, char delimiter) {
    return (hc_csv_cursor){hc_buffer_text(&table->text), 1, delimiter};
}

static hc_path list_cells(const hc_csv_row *row) {
    hc_path text = {""};
    for (int i = 0; i < hc_min(row->count, MOST_SHOWN); i++)
        text = hc_path_format("%s%s\"%.40s\"", text.text, i ? ", " : "", hc_csv_cell(row, i));
    return hc_path_format("%s%s", text.text, row->count > MOST_SHOWN ? ", ..." : "");
}

static bool parse_value(const hc_csv_table *table, const char *cell, double *value) {
    char number[LONGEST_NUMBER];
    if (table->classes.count > 0) {
        *value = hc_csv_find(&table->classes, cell, 0);
        return *value >= 0;
    }
    *value = strcasecmp(cell, "true") == 0;
    if (*value == 1 || strcasecmp(cell, "false") == 0)
        return true;
    if (strlen(cell) >= sizeof number || (table->wanted->has_decimal_comma && strchr(cell, '.')))
        return false;
    memcpy(number, cell, strlen(cell) + 1);
    if (table->wanted->has_decimal_comma && strchr(number, ','))
        *strchr(number, ',') = '.';
    return hc_parse_double(number, value);
}

// Letter case counts only where it tells two columns apart. -1 if there is no such column.
static int column_named(const hc_csv_row *header, const char *name) {
    int column = hc_csv_find(header, name, 0);
    for (int i = 0; column < 0 && i < header->count; i++)
        if (strcasecmp(hc_csv_cell(header, i), name) == 0)
            column = i;
    return column;
}

static int count_names_in_row(const hc_csv_table *table) {
    const char *name_column = table->wanted->name_column;
    int found = !hc_is_empty(name_column) && column_named(&table->row, name_column) >= 0;
    for (int i = 0; i < table->names.count; i++)
        found += column_named(&table->row, hc_csv_cell(&table->names, i)) >= 0;
    return found;
}

// The header is the first row that has the most of the names, and the delimiter is the one that
// then gives the most cells. Without names it is the first row.
static hc_csv_cursor find_header(hc_csv_table *table, bool has_names) {
    hc_csv_cursor best = top_of(table, ';');
    int most_names = 0, most_cells = 0;
    for (const char *delimiter = delimiters_of(table); *delimiter; delimiter++) {
        hc_csv_cursor cursor = top_of(table, *delimiter);
        for (int i = 0;
             i <= (has_names ? MOST_ROWS_ABOVE : 0) && hc_csv_next_row(&cursor, &table->row); i++) {
            int names = count_names_in_row(table);
            bool is_as_good =
                names == most_names && (names > 0 ? table->row.start.at == best.at : i == 0);
            if (names > most_names || (is_as_good && table->row.count >= most_cells)) {
                best = table->row.start;
                most_names = names;
                most_cells = table->row.count;
            }
        }
        hc_error_clear();
    }
    return best;
}

static bool find_column(const hc_csv_table *table, const char *name, int *column) {
    *column = column_named(&table->row, name);
    if (*column < 0)
        return hc_fail("it has no column \"%s\"; line %lld has %s", name,
                       (long long)table->row.start.line, list_cells(&table->row).text);
    return hc_csv_find(&table->row, hc_csv_cell(&table->row, *column), *column + 1) < 0 ||
           hc_fail("it has two columns \"%s\"", name);
}

static bool choose_columns(hc_csv_table *table) {
    const char *name_column = table->wanted->name_column;
    table->name_column = -1;
    if (!hc_is_empty(name_column) && !find_column(table, name_column, &table->name_column))
        return false;
    bool are_named = table->names.count > 0;
    for (int i = 0; i < (are_named ? table->names.count : table->width); i++) {
        int column = i;
        if (are_named && !find_column(table, hc_csv_cell(&table->names, i), &column))
            return false;
        if ((are_named || column != table->name_column) &&
            !hc_buffer_append(&table->columns, &column, sizeof column))
            return false;
    }
    table->count = HC_ITEM_COUNT(int, table->columns);
    return true;
}

static bool has_any_value(const hc_csv_table *table) {
    double value;
    for (int i = 0; i < table->row.count; i++)
        if (parse_value(table, hc_csv_cell(&table->row, i), &value))
            return true;
    return false;
}

static bool split_list(const char *list, hc_csv_row *items) {
    hc_csv_cursor cursor = {list ? list : "", 1, ','};
    return hc_csv_next_row(&cursor, items) || !hc_error_pending();
}

bool hc_csv_table_open(hc_csv_table *table, const hc_csv_selection *wanted, int64_t count) {
    table->wanted = wanted;
    if (hc_error_pending() || !split_list(wanted->columns, &table->names) ||
        !split_list(wanted->class_names, &table->classes))
        return false;
    bool has_names = table->names.count > 0 || !hc_is_empty(wanted->name_column);
    table->body = find_header(table, has_names);
    if (!hc_csv_next_row(&table->body, &table->row))
        return hc_fail("it is empty");
    table->width = table->row.count;
    if (!has_names && has_any_value(table))
        table->body = table->row.start;
    if (!choose_columns(table))
        return false;
    return table->count == count ||
           hc_fail("it gives %d column%s (%s), but the layer takes %lld; name those in `columns`",
                   table->count, table->count == 1 ? "" : "s",
                   list_cells(table->names.count > 0 ? &table->names : &table->row).text,
                   (long long)count);
}

static hc_path advice_for(const hc_csv_table *table, const char *cell) {
    if (table->classes.count > 0)
        return hc_path_format("none of the classNames %s", list_cells(&table->classes).text);
    bool is_numeric = cell[0] != '\0' && strspn(cell, "0123456789+-.,eE") == strlen(cell);
    if (is_numeric && strchr(cell, '.') && (table->wanted->has_decimal_comma || strchr(cell, ',')))
        return hc_path_format("no number with a decimal %s; remove any separators of thousands",
                              table->wanted->has_decimal_comma ? "comma" : "point");
    if (is_numeric && strchr(cell, ','))
        return hc_path_format("no number; if the comma marks decimals, set decimalComma = true");
    return hc_path_format("no finite number, such as -12.5%s",
                          isalpha((unsigned char)cell[0]) ? "; names of classes need classNames"
                                                          : "");
}

bool hc_csv_table_values(const hc_csv_table *table, float *values) {
    const hc_csv_row *row = &table->row;
    if (row->count > table->width)
        return hc_fail("line %lld has %d cells, but the table has %d column%s; a cell with a '%c' "
                       "needs quotes, and decimal commas need decimalComma = true",
                       (long long)row->start.line, row->count, table->width,
                       table->width == 1 ? "" : "s", row->start.delimiter);
    for (int i = 0; i < table->count; i++) {
        int column = ((const int *)table->columns.data)[i];
        const char *cell = hc_csv_cell(row, column);
        double value;
        if (!parse_value(table, cell, &value) || !(fabs(value) <= FLT_MAX))
            return hc_fail("line %lld, column %d: \"%.60s\" is %s", (long long)row->start.line,
                           column + 1, cell, advice_for(table, cell).text);
        values[i] = (float)value;
    }
    return true;
}

void hc_csv_table_free(hc_csv_table *table) {
    hc_buffer_free(&table->text);
    hc_buffer_free(&table->columns);
    hc_csv_row_free(&table->names);
    hc_csv_row_free(&table->classes);
    hc_csv_row_free(&table->row);
}
