#include "app/project/table.h"

#include "base/index.h"
#include "base/text.h"
#include "io/source/csv_table.h"
#include "io/source/names.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct {
    hc_csv_table table; // whose row is the first, and whose body follows that
    hc_csv_row row;
    hc_index seen;
    hc_list classes;
    hc_pool pool;
} reading;

static void reading_free(reading *r) {
    hc_csv_table_free(&r->table);
    hc_csv_row_free(&r->row);
    hc_pool_free(&r->pool);
}

// Only a table without a header fails for nothing but the number of its columns.
static bool read_header(reading *r, const char *path, const hc_csv_selection *given) {
    if (!hc_text_read(path, &r->table.text))
        return false;
    if (!hc_csv_table_open(&r->table, given, -1) && r->table.count == 0)
        return false;
    hc_error_clear();
    r->table.body = r->table.row.start;
    return hc_csv_next_row(&r->table.body, &r->table.row);
}

// The first column that names the first file, or -1.
static int find_names(reading *r, const hc_source *samples) {
    if (r->table.name_column >= 0 || samples->per_file != 1 || r->table.width == 1)
        return r->table.name_column;
    hc_path stem = hc_without_extension(samples->format, hc_path_name(samples->files.items[0]));
    int found = r->table.width;
    for (hc_csv_cursor cursor = r->table.row.start; hc_csv_next_row(&cursor, &r->row);)
        for (int c = 0; c < found; c++) {
            const char *cell = hc_path_name(hc_csv_cell(&r->row, c));
            cell = strrchr(cell, '\\') ? strrchr(cell, '\\') + 1 : cell;
            if (strcmp(hc_without_extension(samples->format, cell).text, stem.text) == 0)
                found = c;
        }
    return found < r->table.width ? found : -1;
}

static int find_labels(const reading *r, int names) {
    static const char *const usual[] = {"label", "labels", "class", "target"};
    if (r->table.names.count > 0)
        return *(const int *)r->table.columns.data;
    if (r->table.width - (names >= 0) == 1)
        return names == 0;
    for (int c = 0; c < r->table.width; c++)
        for (int i = 0; i < HC_COUNT(usual); i++)
            if (strcasecmp(hc_csv_cell(&r->table.row, c), usual[i]) == 0)
                return c;
    return -1;
}

static bool collect_classes(reading *r, int column) {
    for (hc_csv_cursor cursor = r->table.body; hc_csv_next_row(&cursor, &r->row);) {
        const char *cell = hc_csv_cell(&r->row, column);
        if (cell[0] == '\0' || hc_index_find(&r->seen, cell))
            continue;
        char *kept = hc_pool_format(&r->pool, "%s", cell);
        if (!kept || !hc_index_add(&r->pool, &r->seen, kept, kept) ||
            !hc_list_add(&r->pool, &r->classes, kept))
            return false;
    }
    return !hc_error_pending();
}

static int by_name(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static int by_number(const void *a, const void *b) {
    double first = strtod(*(const char *const *)a, NULL);
    double second = strtod(*(const char *const *)b, NULL);
    return first < second ? -1 : first > second ? 1 : by_name(a, b);
}

// As a list of one or more items in a parameter.
static const char *joined(hc_pool *pool, const char *const *items, int count) {
    HC_SCOPED(hc_buffer) text = {0};
    for (int i = 0; i < count; i++) {
        hc_buffer_format(&text, "%s", i ? ", " : "");
        hc_csv_quote(items[i], &text);
    }
    return hc_pool_format(pool, "%s", hc_buffer_text(&text));
}

// Numbers are their own classes, if they start at 0.
static const char *name_classes(reading *r, hc_pool *pool) {
    bool are_numbers = true, has_zero = false;
    HC_EACH (const char, name, r->classes) {
        double number = 1;
        are_numbers &= hc_parse_double(name, &number);
        has_zero |= number == 0;
        if (number != floor(number) && are_numbers)
            return NULL;
    }
    if (r->classes.count == 0 || (are_numbers && has_zero))
        return NULL;
    qsort(r->classes.items, (size_t)r->classes.count, sizeof(void *),
          are_numbers ? by_number : by_name);
    return joined(pool, (const char *const *)r->classes.items, r->classes.count);
}

static bool choose_columns(hc_data_set *labels, const hc_source *samples, hc_csv_selection given) {
    HC_SCOPED(reading) r = {0};
    if (!read_header(&r, labels->path, &given))
        return false;
    int names = find_names(&r, samples), column = find_labels(&r, names);
    if (column < 0 || r.table.names.count > 1)
        return hc_fail("it has %d columns, from \"%.40s\" to \"%.40s\"; name that of the classes "
                       "with --column",
                       r.table.width, hc_csv_cell(&r.table.row, 0),
                       hc_csv_cell(&r.table.row, r.table.width - 1));
    if (!collect_classes(&r, column))
        return false;
    const char *title = hc_csv_cell(&r.table.row, column);
    double number;
    bool has_header = !hc_index_find(&r.seen, title) && !hc_parse_double(title, &number);
    if (!has_header && r.table.width > 1)
        return hc_fail("it has no header; add a first line that names the columns, such as "
                       "file,label");
    if (names < 0 && r.table.width > 1 && samples->per_file == 1 && !given.columns)
        return hc_fail("no column names the file %s; give --name-column, or only --column if the "
                       "rows are in the order of the files",
                       hc_path_name(samples->files.items[0]));
    labels->data.selection.table = (hc_csv_selection){
        has_header ? joined(&labels->pool, &title, 1) : NULL,
        names >= 0 ? hc_pool_format(&labels->pool, "%s", hc_csv_cell(&r.table.row, names)) : NULL,
        name_classes(&r, &labels->pool)};
    return !hc_error_pending();
}

bool hc_open_table(hc_data_set *labels, const hc_data_set *samples, const hc_data_set *like,
                   hc_csv_selection given) {
    hc_selection *selection = &labels->data.selection;
    if (like)
        *selection = like->data.selection;
    else if (!choose_columns(labels, &samples->data.source, given))
        return hc_fail_in("%s: ", labels->path);
    selection->partner = &samples->data.source;
    selection->shape = labels->median = (hc_shape){.nb = 1, .nz = 1, .ny = 1, .nx = 1, .nf = 1};
    return hc_source_list(&labels->data.source, &hc_csv_format, labels->path, selection) &&
           hc_source_open(&labels->data.source, selection);
}

bool hc_tabulate_folders(const hc_data_set *samples, const char *folder, const char *table) {
    HC_SCOPED(hc_buffer) text = {0};
    hc_path top = hc_path_format("%s/", hc_absolute(folder).text);
    hc_buffer_format(&text, "file,label\n");
    HC_EACH (const char, file, samples->data.source.files) {
        const char *below = hc_starts_with(file, top.text) ? file + strlen(top.text) : "";
        if (!strchr(below, '/'))
            return hc_fail("%s has no subfolder for each class; give --labels, a CSV file or an "
                           "array",
                           folder);
        hc_csv_quote_as_text(file, &text);
        hc_buffer_format(&text, ",");
        hc_csv_quote_as_text(hc_path_format("%.*s", (int)strcspn(below, "/"), below).text, &text);
        hc_buffer_format(&text, "\n");
    }
    return !hc_error_pending() && hc_file_write_all(table, text.data, text.size);
}
