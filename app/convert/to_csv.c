#include "app/convert/convert.h"

#include "app/plot/table.h"
#include "base/error.h"
#include "base/text.h"

#include <string.h>

static void write_cell(hc_writer *writer, const hc_table *table, int column, const char *text) {
    hc_write(writer, text, strlen(text));
    hc_write(writer, column + 1 < table->columns ? "," : "\n", 1);
}

static void write_header(hc_writer *writer, const hc_table *table) {
    for (int i = 0; i < table->columns; i++) {
        const char *name = table->names[i];
        if (name[0] && strchr("=+-@", name[0])) // a spreadsheet would take it for a formula
            hc_write(writer, "'", 1);
        write_cell(writer, table, i, name);
    }
}

// Writes the rows of the span, and counts all.
static bool copy_rows(const char *path, hc_frame_range span, hc_writer *writer, int64_t *rows) {
    hc_table table;
    bool ok = hc_table_open(&table, hc_path_in_first_block(path).text, false);
    for (*rows = 0; ok && hc_table_next(&table); ++*rows) {
        if (*rows < span.first || *rows >= span.end)
            continue;
        if (*rows == span.first)
            write_header(writer, &table);
        for (int i = 0; i < table.columns; i++)
            write_cell(writer, &table, i, hc_format_double(table.values[i]).text);
    }
    return hc_file_close(&table.lines.file) && !hc_error_pending();
}

bool hc_table_to_csv(const hc_conversion *job) {
    hc_writer writer;
    hc_writer_clear(&writer);
    hc_frame_range span = {0, 0};
    int64_t rows;
    bool ok = copy_rows(job->source, span, &writer, &rows) &&
              (rows > 0 || hc_fail("%s has no lines of numbers", job->source)) &&
              hc_choose_frames(job, rows, &span) &&
              hc_writer_create_temporary(&writer, job->target) &&
              copy_rows(job->source, span, &writer, &rows);
    return hc_writer_commit(&writer, job->target, ok);
}
