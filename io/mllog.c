#include "io/mllog.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/file.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static hc_file file;
static hc_buffer line; // keeps its memory from one event to the next

// A run that was killed may have left half a line.
static bool end_last_line(void) {
    char last = '\n';
    return (file.size == 0 || hc_file_read(&file, file.size - 1, &last, 1)) &&
           (last == '\n' || hc_buffer_format(&line, "\n"));
}

bool hc_mllog_open(const char *path, bool appends) {
    return hc_file_open(&file, path, appends ? HC_FILE_UPDATE : HC_FILE_CREATE) && end_last_line();
}

bool hc_mllog_close(void) {
    hc_buffer_free(&line);
    return hc_file_close(&file);
}

// MLPerf's parser reads from the last mark of a line on, so a mark in a user's text is escaped.
static void write_line(const char *json) {
    hc_buffer_format(&line, HC_MLLOG_MARK);
    for (const char *mark; (mark = strstr(json, HC_MLLOG_MARK)); json = mark + 1)
        hc_buffer_format(&line, "%.*s\\u003a", (int)(mark - json), json);
    if (hc_buffer_format(&line, "%s\n", json) &&
        hc_file_write(&file, file.size, line.data, line.size))
        file.size += (int64_t)line.size;
    line.size = 0;
}

void hc_mllog_event(double when, const char *key, json_t *value, json_t *metadata) {
    const char *type = hc_ends_with(key, "_start")  ? "INTERVAL_START"
                       : hc_ends_with(key, "_stop") ? "INTERVAL_END"
                                                    : "POINT_IN_TIME";
    json_int_t time = llrint(1e3 * (hc_calendar_seconds() - (hc_seconds() - when)));
    json_t *event =
        json_pack("{ss sI ss ss so? so}", "namespace", "", "time_ms", time, "event_type", type,
                  "key", key, "value", value, "metadata", metadata ? metadata : json_object());
    // The parser reads Latin-1. With 15 digits, a setting appears as the user wrote it.
    char *json = json_dumps(event, JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
    if (file.is_open && (json || hc_fail("out of memory for a line of %s", file.path.text)))
        write_line(json);
    free(json);
    json_decref(event);
}

void hc_mllog_number(const char *key, double value) {
    hc_mllog_event(hc_seconds(), key, hc_json_number(value), NULL);
}

void hc_mllog_epoch(const char *key, int64_t epoch, const double *value) {
    hc_mllog_event(hc_seconds(), key, value ? hc_json_number(*value) : NULL,
                   json_pack("{sI}", "epoch_num", (json_int_t)epoch));
}
