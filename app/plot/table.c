#include "app/plot/table.h"

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool hc_table_open(hc_table *table, const char *path, bool may_be_growing) {
    table->may_be_growing = may_be_growing;
    table->columns = 0;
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
    return hc_fail("%s:%lld: expected %d plain numbers in the form that the file began with", path,
                   line, table->columns);
}

// The columns keep the names that they have been given first.
static void name_columns(hc_table *table, const char *header) {
    for (bool is_new = table->columns == 0; is_new && table->columns < HC_MOST_COLUMNS; header++) {
        header += strspn(header, " \"");
        char *name = table->names[table->columns++];
        snprintf(name, sizeof table->names[0], "%.*s", (int)strcspn(header, ",\"\r"), header);
        hc_trim(name);
        header += strcspn(header, ",");
        is_new = *header == ',';
    }
}

static char *next_line(hc_table *table) {
    char *line = hc_lines_next(&table->lines);
    while (line && line[0] == '\0')
        line = hc_lines_next(&table->lines);
    if (!line || table->lines.is_whole || !table->may_be_growing)
        return line;
    hc_warn_and_keep("%s: its last line has no newline, so it is left out as unfinished",
                     table->lines.file.path.text);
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

// The number of cells, or 0 unless all are numbers. A quotient's line begins with its message.
static int read_cells(const char *line, double *values) {
    const char *quote = line[0] == '"' ? strrchr(line, '"') : NULL;
    if (quote && quote[1] == ',')
        line = quote + 2;
    for (int count = 0; count < HC_MOST_COLUMNS; line++) {
        char *end;
        values[count++] = strtod(line, &end);
        if (end == line)
            return 0;
        line = end + strspn(end, " \t");
        if (*line != ',')
            return *line == '\0' ? count : 0;
    }
    return 0;
}

bool hc_table_next(hc_table *table) {
    const char *line = next_line(table);
    if (!line)
        return false;
    if (strstr(line, " nnz=="))
        return read_statistics(table, line);
    if (hc_starts_with(line, "sim_time"))
        return read_time_scales(table, line);
    int count = read_cells(line, table->values);
    if (count == 0 && table->columns == 0 && strchr(line, ',')) {
        name_columns(table, hc_starts_with(line, "Probe_name,") ? "time,index,value" : line);
        return hc_table_next(table);
    }
    if (count == 4 || count == 5) // the probes that write no header
        name_columns(table, count == 4 ? "time,index,neurons,value" : TIME_SCALE_HEADER);
    return (count > 0 && count == table->columns) || refuse(table);
}
