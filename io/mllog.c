#include "io/mllog.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/file.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

static hc_file file;
static hc_buffer line; // keeps its memory from one event to the next

static void write_line(void) {
    if (hc_file_write(&file, file.size, line.data, line.size))
        file.size += (int64_t)line.size;
    line.size = 0;
}

// A run that was killed may have left half a line.
static bool end_last_line(void) {
    char last = '\n';
    return (file.size == 0 || hc_file_read(&file, file.size - 1, &last, 1)) &&
           (last == '\n' || hc_buffer_format(&line, "\n"));
}

bool hc_mllog_open(const char *path, bool appends) {
    return hc_file_open(&file, path,
                        appends && hc_exists(path) ? HC_FILE_UPDATE : HC_FILE_CREATE) &&
           end_last_line();
}

bool hc_mllog_close(void) {
    hc_buffer_free(&line);
    return hc_file_close(&file);
}

void hc_mllog_event(double when, const char *key, const char *value, const char *metadata) {
    const char *type = hc_ends_with(key, "_start")  ? "INTERVAL_START"
                       : hc_ends_with(key, "_stop") ? "INTERVAL_END"
                                                    : "POINT_IN_TIME";
    if (file.is_open &&
        hc_buffer_format(
            &line,
            HC_MLLOG_MARK "{\"namespace\": \"\", \"time_ms\": %.0f, \"event_type\": "
                          "\"%s\", \"key\": \"%s\", \"value\": %s, \"metadata\": {%s}}\n",
            1e3 * (hc_calendar_seconds() - (hc_seconds() - when)), type, key, value, metadata))
        write_line();
}

// JSON has no NaN.
static hc_number_text json_number(double value) {
    return isfinite(value) ? hc_format_double(value) : (hc_number_text){"null"};
}

void hc_mllog_number(const char *key, double value) {
    hc_mllog_event(hc_seconds(), key, json_number(value).text, "");
}

void hc_mllog_numbers(const char *key, const double *values, int count, double scale) {
    hc_buffer list = {0};
    bool ok = hc_buffer_format(&list, "[");
    for (int i = 0; ok && i < count; i++)
        ok =
            hc_buffer_format(&list, "%s%s", i > 0 ? ", " : "", json_number(scale * values[i]).text);
    if (ok && hc_buffer_format(&list, "]"))
        hc_mllog_event(hc_seconds(), key, list.data, "");
    hc_buffer_free(&list);
}

void hc_mllog_text(const char *key, const char *text) {
    hc_buffer quoted = {0};
    bool ok = hc_buffer_format(&quoted, "\"");
    // A colon is escaped too, so that no text can pass for the mark of a line.
    for (const unsigned char *c = (const unsigned char *)text; ok && *c; c++)
        ok = *c < ' ' || strchr("\"\\:", *c) ? hc_buffer_format(&quoted, "\\u%04x", *c)
                                             : hc_buffer_append(&quoted, c, 1);
    if (ok && hc_buffer_format(&quoted, "\""))
        hc_mllog_event(hc_seconds(), key, quoted.data, "");
    hc_buffer_free(&quoted);
}

void hc_mllog_epoch(const char *key, int64_t epoch, const double *value) {
    char metadata[48];
    snprintf(metadata, sizeof metadata, "\"epoch_num\": %lld", (long long)epoch);
    hc_mllog_event(hc_seconds(), key, json_number(value ? *value : NAN).text, metadata);
}
