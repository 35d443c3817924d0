#include "app/plot/table.h"

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_TITLE_LINES = 4 };

bool hc_table_open(hc_table *table, const char *path, bool may_be_growing) {
    *table = (hc_table){.may_be_growing = may_be_growing, .separator = ','};
    return hc_lines_open(&table->lines, path);
}

int hc_table_column(const hc_table *table, const char *name) {
    for (int i = 0; i < table->columns; i++)
        if (strcasecmp(table->names[i], name) == 0)
            return i;
    return -1;
}

static bool refuse(const hc_table *table) {
    const char *path = table->lines.file.path.text;
    long long line = table->lines.number;
    if (table->columns == 0)
        return hc_fail(
            "%s:%lld: expected a probe's line, or a header with commas between the names", path,
            line);
    return hc_fail("%s:%lld: expected %d plain numbers in the form that the file began with; a "
                   "missing one may be written as nan",
                   path, line, table->columns);
}

typedef struct {
    int count;
    char *text[HC_MOST_COLUMNS];
} cells;

// Cuts a line up in place. The cells lose their quotes, and the empty ones at the end are dropped.
static cells split(char *line, char separator) {
    cells row = {0};
    for (int i = 0; line && i < HC_MOST_COLUMNS; i++) {
        char *start = line, *to = line;
        for (bool is_quoted = false; *line && (is_quoted || *line != separator); line++)
            if (*line == '"')
                is_quoted = !is_quoted;
            else
                *to++ = *line;
        line = *line ? line + 1 : NULL;
        *to = '\0';
        row.text[i] = hc_trim(start);
        row.count = row.text[i][0] ? i + 1 : row.count;
    }
    return row;
}

// The columns keep the names that they have been given first.
static void name_columns(hc_table *table, const char *header) {
    if (table->columns > 0)
        return;
    hc_path copy = hc_path_format("%s", header);
    cells row = split(copy.text, strchr(header, table->separator) ? table->separator : ',');
    for (; table->columns < row.count; table->columns++)
        snprintf(table->names[table->columns], sizeof table->names[0], "%s",
                 row.text[table->columns]);
}

static bool is_unfinished(const hc_table *table) {
    return table->may_be_growing && !table->lines.is_whole;
}

static void warn_of_unfinished(const hc_table *table) {
    hc_warn_and_keep("%s: its last line has no newline, so it is left out as unfinished",
                     table->lines.file.path.text);
}

// Skips empty rows, and the line with which Excel names its separator.
static char *next_line(hc_table *table) {
    char *line = hc_lines_next(&table->lines);
    while (line && (line[strspn(line, ",;\t \"")] == '\0' || hc_starts_with(line, "sep=")))
        line = hc_lines_next(&table->lines);
    if (!line || !is_unfinished(table) || table->ignores_last_column)
        return line;
    warn_of_unfinished(table);
    return NULL;
}

// Reads the number after each label in turn.
static bool read_labelled(const char *line, const char *const *labels, int count, double *values) {
    for (int i = 0; i < count; i++) {
        const char *label = strstr(line, labels[i]);
        if (!label)
            return false;
        char *end;
        values[i] = strtod(label + strlen(labels[i]), &end);
        if (end == label + strlen(labels[i]))
            return false;
        line = end;
    }
    return true;
}

// The probe's message comes first, and may hold anything.
static bool read_statistics(hc_table *table, const char *line) {
    static const char *const labels[] = {
        "t==", "b==", "N==", "Total==", "Min==", "Avg==", "Max==", "sigma==", "nnz=="};
    for (const char *later; (later = strstr(line + 1, "t=="));)
        line = later;
    name_columns(table, "time,index,neurons,total,min,mean,max,sigma,nonzero");
    if (table->columns != HC_COUNT(labels) ||
        !read_labelled(line, labels, HC_COUNT(labels), table->values))
        return refuse(table);
    if (strstr(line, " Hz "))
        table->values[5] /= 1000; // a sparse layer's mean is printed as a rate
    return true;
}

#define TIME_SCALE_HEADER "time,index,timeScale,timeScaleTrue,timeScaleMax"

static bool read_time_scales(hc_table *table, const char *line) {
    static const char *const labels[] = {
        "sim_time =", "batch =", "timeScale =", "timeScaleTrue =", "timeScaleMax ="};
    name_columns(table, TIME_SCALE_HEADER);
    if (table->columns != HC_COUNT(labels) || !read_labelled(line, labels, 1, table->values))
        return refuse(table);
    line = next_line(table);
    if (!line)
        return !table->may_be_growing && refuse(table);
    return read_labelled(line, labels + 1, HC_COUNT(labels) - 1, table->values + 1) ||
           refuse(table);
}

// A comma in a cell is a decimal mark, unless it might group thousands: as in "1,234" in a file
// with commas between its cells, or in a file that has decimal points too.
static bool read_number(hc_table *table, const char *cell, double *value) {
    hc_number_text number;
    if (snprintf(number.text, sizeof number.text, "%s", cell) >= (int)sizeof number.text)
        return hc_parse_double(cell, value);
    char *mark = strpbrk(number.text, ".,"), found = mark ? *mark : '\0';
    if (mark)
        *mark = '.';
    char *end;
    *value = strtod(number.text, &end);
    if (end == number.text || *end != '\0')
        return false;
    bool may_group = found == ',' && table->separator != ';' && strlen(mark + 1) == 3 &&
                     fabs(*value) >= 1 && fabs(*value) < 1000;
    if (found && (table->decimal_mark ? found != table->decimal_mark : may_group))
        return hc_fail("%s:%lld: cannot tell whether the mark in %s is decimal; save the numbers "
                       "with decimal points and without marks between thousands",
                       table->lines.file.path.text, (long long)table->lines.number, cell);
    if (found)
        table->decimal_mark = found;
    return true;
}

// A column that begins without a number, such as a quotient's message or a remark, is left out.
static void drop_text_columns(hc_table *table, cells row) {
    for (int i = table->columns - 1; i >= 0; i--) {
        const char *cell = i < row.count ? row.text[i] : "";
        double value;
        if (read_number(table, cell, &value) || hc_error_pending())
            continue;
        if (table->names[i][0] != '\0' && strcmp(table->names[i], "Probe_name") != 0)
            hc_warn("%s:%lld: \"%s\" is no number, so the column \"%s\" is left out",
                    table->lines.file.path.text, (long long)table->lines.number, cell,
                    table->names[i]);
        table->is_text[i] = true;
        memmove(table->names + i, table->names + i + 1,
                (size_t)(--table->columns - i) * sizeof *table->names);
    }
}

// The number of values, or 0 if a cell that should hold one does not.
static int read_cells(hc_table *table, cells row) {
    int count = 0;
    for (int i = 0; i < row.count; i++)
        if (!table->is_text[i] && !read_number(table, row.text[i], &table->values[count++]))
            return 0;
    return count;
}

// Reads what comes before the first row: perhaps a title, and a header.
static bool read_heading(hc_table *table, const char *line, cells row) {
    if (hc_error_pending() || (row.count < 2 && table->lines.number > MOST_TITLE_LINES))
        return refuse(table);
    table->is_quotient = strcmp(row.text[0], "Probe_name") == 0;
    if (row.count > 1)
        name_columns(table, table->is_quotient ? "Probe_name,time,index,value" : line);
    return hc_table_next(table) || (table->columns == 0 && refuse(table));
}

static bool read_row(hc_table *table, const char *line) {
    if (table->columns == 0 && !strstr(line, "Probe_name,"))
        table->separator = (char)(strchr(line, '\t') ? '\t' : strchr(line, ';') ? ';' : ',');
    // A quotient does not escape the quotes in its message, so that is cut off at the last one.
    const char *quote = table->is_quotient ? strrchr(line, '"') : NULL;
    hc_path copy = hc_path_format("%s", quote && quote[1] == table->separator ? quote + 1 : line);
    cells row = split(copy.text, table->separator);
    if (!table->has_rows)
        drop_text_columns(table, row);
    int count = read_cells(table, row);
    if (count == 0 && table->columns == 0 && !table->is_text[0])
        return read_heading(table, line, row);
    if (count == 4 || count == 5) // the probes that write no header
        name_columns(table, count == 4 ? "time,index,neurons,value" : TIME_SCALE_HEADER);
    table->has_rows = true;
    return (count > 1 && count == table->columns) || refuse(table);
}

static bool read_line(hc_table *table, const char *line) {
    if (strstr(line, " nnz=="))
        return read_statistics(table, line);
    if (hc_starts_with(line + (line[0] == '"'), "sim_time"))
        return read_time_scales(table, line);
    return read_row(table, line);
}

bool hc_table_next(hc_table *table) {
    const char *line = next_line(table);
    if (!line)
        return false;
    bool ok = read_line(table, line);
    if (!ok && table->ignores_last_column && is_unfinished(table)) {
        hc_error_clear();
        warn_of_unfinished(table);
    }
    return ok;
}
