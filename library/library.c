// The public functions that need no column.
#include "library/library.h"

#include "base/c_locale.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/version.h"
#include "io/checkpoint/signals.h"

#include <string.h>

static _Thread_local hc_error latest_error;
static bool is_quiet;
static hc_buffer latest_warnings;

locale_t hc_enter_library(hc_comm comm) {
    hc_log_begin_part(!is_quiet && comm.rank == 0, "hypercol");
    latest_warnings.size = 0;
    hc_log_collect_warnings(comm.rank == 0 ? &latest_warnings : NULL);
    return hc_enter_c_locale();
}

int hc_leave_library(locale_t callers, bool ok) {
    ok = ok && !hc_error_pending();
    if (!ok)
        latest_error = hc_error_take();
    hc_log_end_part();
    hc_leave_c_locale(&callers);
    return ok ? 0 : -1;
}

static bool call_watcher(hc_watch *watch) {
    const hc_caller_watch *caller = (hc_caller_watch *)watch;
    return caller->function(&(hypercol_progress){caller->context, *caller->done - caller->start}) !=
           0;
}

hc_watch *hc_begin_watching(hc_caller_watch *caller, const int64_t *done) {
    caller->watch.call = call_watcher;
    caller->watch.due = hc_seconds() + caller->watch.interval;
    caller->watch.is_interrupted = false;
    caller->done = done;
    caller->start = *done;
    return caller->function ? &caller->watch : NULL;
}

// The failure that took the column away is most likely the latest, so its message is kept.
bool hc_is_null(const hypercol_column *column) {
    static const char words[] = "the column is NULL";
    if (!column && !strstr(latest_error.text, words)) {
        hc_error_set("%s%s%s", words, latest_error.text[0] ? ", after this failure: " : "",
                     latest_error.text);
        latest_error = hc_error_take();
    }
    return !column;
}

int64_t hc_give_bytes(const hc_buffer *bytes, char *to, int64_t capacity) {
    if (to && bytes->size > 0 && (int64_t)bytes->size <= capacity)
        memcpy(to, bytes->data, bytes->size);
    return (int64_t)bytes->size;
}

bool hc_take_shape(const int64_t *given, const char *what, hc_shape *shape) {
    if (!given)
        return hc_fail("the shape of %s is NULL", what);
    for (int a = 0; a < 2 + HC_AXES; a++)
        if (given[a] < 1 || given[a] > INT32_MAX)
            return hc_fail("an axis of %s has the length %lld, but needs 1 to %d", what,
                           (long long)given[a], INT32_MAX);
    *shape = (hc_shape){(int)given[0], .extent = {(int)given[1], (int)given[2], (int)given[3]},
                        (int)given[4]};
    return true;
}

bool hc_check_struct(const void *given, size_t size, const char *name) {
    return (given && *(const size_t *)given == size) ||
           hc_fail("a %s is needed, whose `size` is %zu", name, size);
}

const char *hypercol_version(void) {
    return HC_VERSION;
}

const char *hypercol_error(void) {
    return latest_error.text;
}

const char *hypercol_warnings(void) {
    bool has_any = latest_warnings.size > 0;
    latest_warnings.size = 0;
    return has_any ? latest_warnings.data : "";
}

void hypercol_set_quiet(int quiet) {
    is_quiet = quiet != 0;
}

void hypercol_catch_signals(void) {
    hc_catch_signals();
}
