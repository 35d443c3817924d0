#include "column/step/watch.h"

#include <fenv.h>
#include <sched.h>

// The caller's code gets the usual floating-point mode, and its exceptions are not the column's.
bool hc_poll(const hc_column *column, int thread) {
    hc_watch *watch = column->watch;
    if (watch && thread == 0 && !watch->is_interrupted && hc_seconds() >= watch->due) {
        fenv_t own;
        fegetenv(&own);
        fesetenv(FE_DFL_ENV);
        watch->is_interrupted = watch->call(watch);
        fesetenv(&own);
        watch->due = hc_seconds() + watch->interval;
    }
    return watch && watch->is_interrupted;
}

bool hc_is_interrupted(const hc_column *column, hc_comm ranks) {
    return column->watch && hc_any(ranks, column->watch->is_interrupted);
}

void hc_watch_until(const hc_column *column, int thread, const atomic_int *done, int count) {
    while (column->watch && thread == 0 && *done < count && !hc_poll(column, thread))
        sched_yield();
}
