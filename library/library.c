// The public functions that need no column.
#include "library/library.h"

#include "base/c_locale.h"
#include "base/log.h"
#include "base/version.h"
#include "io/checkpoint/signals.h"

#include <stdio.h>
#include <string.h>

static _Thread_local char latest_error[HC_ERROR_SIZE];
static bool is_quiet;

locale_t hc_enter_library(hc_comm comm) {
    hc_log_begin_part(!is_quiet && comm.rank == 0, "hypercol");
    return hc_enter_c_locale();
}

int hc_leave_library(locale_t callers, bool ok) {
    ok = ok && !hc_error_pending();
    if (!ok)
        snprintf(latest_error, sizeof latest_error, "%s", hc_error_message());
    hc_error_clear();
    hc_log_end_part();
    hc_leave_c_locale(&callers);
    return ok ? 0 : -1;
}

// The failure that took the column away is most likely the latest, so its message is kept.
bool hc_is_null(const hypercol_column *column) {
    static const char words[] = "the column is NULL";
    if (!column && !strstr(latest_error, words)) {
        hc_error_set("%s%s%s", words, latest_error[0] ? ", after this failure: " : "",
                     latest_error);
        snprintf(latest_error, sizeof latest_error, "%s", hc_error_message());
        hc_error_clear();
    }
    return !column;
}

const char *hypercol_version(void) {
    return HC_VERSION;
}

const char *hypercol_error(void) {
    return latest_error;
}

void hypercol_set_quiet(int quiet) {
    is_quiet = quiet != 0;
}

void hypercol_catch_signals(void) {
    hc_catch_signals();
}
