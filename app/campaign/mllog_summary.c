#include "app/campaign/mllog_summary.h"

#include "base/error.h"
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "io/mllog.h"

#include <math.h>
#include <string.h>

static bool read_event(json_t *event, hc_mllog_summary *summary) {
    const char *key, *status = "";
    double time;
    int was_queued = false;
    if (json_unpack(event, "{sF ss}", "time_ms", &time, "key", &key) != 0 || fabs(time) >= 1e15)
        return hc_fail("the event has no time_ms or no key");
    json_unpack(event, "{s{s?s s?b}}", "metadata", "status", &status, "queued", &was_queued);
    time /= 1e3;
    if (strcmp(key, "run_start") == 0 && isnan(summary->started)) {
        summary->started = time;
        summary->was_queued = was_queued;
    } else if (strcmp(key, "run_stop") == 0) {
        summary->stopped = time;
        summary->has_succeeded = strcmp(status, "success") == 0;
        return !summary->has_succeeded || time >= summary->started ||
               hc_fail("run_stop has no run_start before it");
    } else if (strcmp(key, "staging_start") == 0) {
        summary->staging_started = fmin(summary->staging_started, time);
    } else if (strcmp(key, "staging_stop") == 0) {
        summary->staging_stopped = fmin(summary->staging_stopped, time);
    }
    return true;
}

// A log may hold Latin-1 text, which Jansson would refuse.
static json_t *parse(const char *text) {
    json_t *valid = hc_json_text(text);
    json_t *event = json_loads(json_string_value(valid), JSON_DECODE_INT_AS_REAL, NULL);
    json_decref(valid);
    return event;
}

bool hc_mllog_summarise(const char *path, hc_mllog_summary *summary) {
    *summary = (hc_mllog_summary){NAN, NAN, NAN, NAN};
    hc_buffer text = {0};
    bool ok = hc_text_read(path, &text);
    char *cursor = text.data;
    int64_t number = 1;
    for (const char *line; ok && (line = hc_next_line(&cursor)); number++) {
        const char *mark = strstr(line, HC_MLLOG_MARK);
        json_t *event = mark ? parse(mark + strlen(HC_MLLOG_MARK)) : NULL;
        if (mark && !event)
            hc_warn("%s:%lld: left out, as it is cut short or no JSON", path, (long long)number);
        ok = !event || read_event(event, summary);
        if (!ok)
            hc_error_prefix("%s:%lld: ", path, (long long)number);
        json_decref(event);
    }
    hc_buffer_free(&text);
    return ok;
}
