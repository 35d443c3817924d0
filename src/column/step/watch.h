// A caller's watch over long work: a function that is called now and then, and may interrupt it.
#ifndef HC_COLUMN_STEP_WATCH_H
#define HC_COLUMN_STEP_WATCH_H

#include "column/interface/column.h"

#include <stdatomic.h>

typedef struct hc_watch {
    double interval, due;                 // in seconds
    bool (*call)(struct hc_watch *watch); // true interrupts
    atomic_bool is_interrupted;
} hc_watch;

// Whether this rank has been interrupted. Any thread may ask, and thread 0 calls the function.
bool hc_poll(const hc_column *column, int thread);
// Whether any of these ranks has been. Collective.
bool hc_is_interrupted(const hc_column *column, hc_comm ranks);
// Keeps thread 0 polling, once it has no work left, until the others have raised `done` to `count`.
void hc_watch_until(const hc_column *column, int thread, const atomic_int *done, int count);

#endif
