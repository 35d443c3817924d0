#include "io/mllog_summary.h"

#include "base/error.h"
#include "base/text.h"
#include "io/mllog.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Where a member's value starts, or "". Within a JSON string, no quote stands bare.
static const char *member(const char *event, const char *quoted_name) {
    for (const char *at = event; (at = strstr(at, quoted_name));) {
        at += strlen(quoted_name);
        at += strspn(at, " \t");
        if (*at == ':')
            return at + 1 + strspn(at + 1, " \t");
    }
    return "";
}

static bool has(const char *event, const char *quoted_name, const char *value) {
    return hc_starts_with(member(event, quoted_name), value);
}

static bool read_event(const char *event, hc_mllog_summary *summary) {
    const char *stamp = member(event, "\"time_ms\""), *key = member(event, "\"key\"");
    char *end;
    double time = strtod(stamp, &end) / 1e3;
    if (end == stamp || !(fabs(time) < 1e12) || key[0] != '"')
        return hc_fail("the event has no time_ms or no key");
    if (hc_starts_with(key, "\"run_start\"") && isnan(summary->started)) {
        summary->started = time;
        summary->was_queued = has(event, "\"queued\"", "true");
    } else if (hc_starts_with(key, "\"run_stop\"")) {
        summary->stopped = time;
        summary->has_succeeded = has(event, "\"status\"", "\"success\"");
        return !summary->has_succeeded || time >= summary->started ||
               hc_fail("run_stop has no run_start before it");
    } else if (hc_starts_with(key, "\"staging_start\"")) {
        summary->staging_started = fmin(summary->staging_started, time);
    } else if (hc_starts_with(key, "\"staging_stop\"")) {
        summary->staging_stopped = fmin(summary->staging_stopped, time);
    }
    return true;
}

bool hc_mllog_summarise(const char *path, hc_mllog_summary *summary) {
    *summary = (hc_mllog_summary){NAN, NAN, NAN, NAN};
    hc_buffer text = {0};
    bool ok = hc_text_read(path, &text);
    char *cursor = text.data;
    int64_t number = 1;
    for (const char *line; ok && (line = hc_next_line(&cursor)); number++) {
        const char *event = strstr(line, HC_MLLOG_MARK);
        ok = !event || !hc_ends_with(event, "}") || read_event(event, summary);
        if (!ok)
            hc_error_prefix("%s:%lld: ", path, (long long)number);
    }
    hc_buffer_free(&text);
    return ok;
}
