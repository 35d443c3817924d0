// The rows of a CSV file: in their order, or the row that names each file of another source.
#include "base/index.h"
#include "io/source/csv_table.h"
#include "io/source/names.h"

#include <string.h>

typedef struct {
    hc_shape shape;
    hc_buffer values;
} csv_source;

static bool append_row(hc_source *source, const hc_csv_table *table) {
    hc_buffer *values = &((csv_source *)source->state)->values;
    size_t size = (size_t)table->count * sizeof(float);
    return hc_buffer_resize(values, ++source->count, size) &&
           hc_csv_table_values(table, (float *)(values->data + values->size - size));
}

static bool take_in_order(hc_source *source, hc_csv_table *table) {
    for (hc_csv_cursor cursor = table->body; hc_csv_next_row(&cursor, &table->row);)
        if (!append_row(source, table))
            return false;
    return !hc_error_pending();
}

typedef struct {
    hc_csv_cursor start;
    int64_t twin_line; // of another row with that name, or 0
    const char *file;  // that has taken it
} named_row;

// Rows by their names without extension: whole, and with only their last folder.
typedef struct {
    hc_index whole, ends;
    hc_pool pool;
} row_index;

static void row_index_free(row_index *rows) {
    hc_pool_free(&rows->pool);
}

static bool index_row(hc_pool *pool, hc_index *index, const char *name, hc_csv_cursor start) {
    named_row *row = hc_index_find(index, name);
    if (row) {
        row->twin_line = start.line;
        return true;
    }
    row = hc_pool_alloc(pool, 1, sizeof *row);
    if (row)
        row->start = start;
    return row && hc_index_add(pool, index, name, row);
}

static const char *with_last_folder(const char *path) {
    const char *start = hc_path_name(path);
    for (start -= start > path; start > path && start[-1] != '/';)
        start--;
    return start;
}

static bool index_rows(row_index *rows, hc_csv_table *table, const hc_format *format) {
    for (hc_csv_cursor cursor = table->body; hc_csv_next_row(&cursor, &table->row);) {
        hc_path stem = hc_without_extension(format, hc_csv_cell(&table->row, table->name_column));
        for (char *slash = stem.text; (slash = strchr(slash, '\\'));)
            *slash = '/';
        const char *name = hc_pool_format(&rows->pool, "%s", stem.text);
        if (!name || !index_row(&rows->pool, &rows->whole, name, table->row.start) ||
            !index_row(&rows->pool, &rows->ends, with_last_folder(name), table->row.start))
            return false;
    }
    return !hc_error_pending();
}

// The row that names the longest end of the file's path, or else a longer way to its folder.
static named_row *row_of(const row_index *rows, const char *stem) {
    for (const char *end = stem; end; end = strchr(end, '/') ? strchr(end, '/') + 1 : NULL) {
        named_row *row = hc_index_find(&rows->whole, end);
        if (row)
            return row;
    }
    return hc_index_find(&rows->ends, with_last_folder(stem));
}

static bool refuse_missing(hc_csv_table *table, const char *file, const char *name) {
    hc_csv_next_row(&table->body, &table->row);
    return hc_fail(
        "no row is for %s: the column \"%s\" lacks \"%s\", alone or after the file's own folder, "
        "with or without its extension; its first cell is \"%.200s\"",
        file, table->wanted->name_column, name, hc_csv_cell(&table->row, table->name_column));
}

static bool take_by_name(hc_source *source, hc_csv_table *table, const hc_source *partner) {
    const char *column = table->wanted->name_column;
    if (!partner || !partner->format || partner->per_file != 1)
        return hc_fail(
            "nameColumn needs sameSamplesAs to name a layer with a file for each sample");
    HC_SCOPED(row_index) rows = {0};
    if (!index_rows(&rows, table, partner->format))
        return false;
    HC_EACH (const char, file, partner->files) {
        hc_path stem = hc_without_extension(partner->format, file);
        named_row *row = row_of(&rows, stem.text);
        if (!row)
            return refuse_missing(table, file, hc_path_name(stem.text));
        if (row->twin_line > 0)
            return hc_fail("lines %lld and %lld are both for %s", (long long)row->start.line,
                           (long long)row->twin_line, file);
        if (row->file && strcmp(row->file, file) != 0)
            return hc_fail(
                "line %lld is for both %s and %s; add their folders to the column \"%s\"",
                (long long)row->start.line, row->file, file, column);
        row->file = file;
        hc_csv_cursor cursor = row->start;
        if (!hc_csv_next_row(&cursor, &table->row) || !append_row(source, table))
            return false;
    }
    return true;
}

static bool read_table(hc_source *source, const hc_selection *selection) {
    hc_shape *shape = &((csv_source *)source->state)->shape;
    *shape = selection->shape;
    if (shape->nx == 0)
        shape->nz = shape->ny = shape->nx = 1;
    shape->nb = 1;
    source->is_quick = true;
    HC_SCOPED(hc_csv_table) table = {0};
    if (!hc_text_read(hc_path_expand(source->path).text, &table.text))
        return false;
    return (hc_csv_table_open(&table, &selection->table, hc_element_size(*shape)) &&
            (table.name_column < 0 ? take_in_order(source, &table)
                                   : take_by_name(source, &table, selection->partner))) ||
           hc_fail_in("%s: ", source->path);
}

static bool read_row(hc_source *source, int64_t index, const hc_selection *selection,
                     hc_sample *sample) {
    (void)selection;
    const csv_source *csv = source->state;
    int64_t count = hc_element_size(csv->shape);
    sample->origin = (hc_point){.x = 0};
    sample->shape = csv->shape;
    sample->numbers =
        (hc_numbers){HC_F32, csv->values.data + index * count * (int64_t)sizeof(float), count};
    return true;
}

static void close_table(hc_source *source) {
    hc_buffer_free(&((csv_source *)source->state)->values);
}

static const char *const extensions[] = {".csv", ".tsv", NULL};

const hc_format hc_csv_format = {
    extensions,         HC_ONE_FILE,      .state_size = sizeof(csv_source),
    .open = read_table, .read = read_row, .close = close_table};
