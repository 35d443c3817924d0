// The engine's threads. The calling thread is number 0.
#ifndef HC_COLUMN_STEP_THREADS_H
#define HC_COLUMN_STEP_THREADS_H

#include "base/team.h"
#include "column/interface/column.h"

// Calls `work` on each thread with its part of 0 .. count - 1, the same part every time.
void hc_parallel_for(const hc_column *column, int64_t count, hc_work *work, void *context);
// Threads take pieces as they become free, so one that loses its core for a while, as to the thread
// that decodes input, holds nobody up. It gives up having the same part in the same cache each
// step. Pieces are not cut much finer than `grain`, unless a thread would then have none.
void hc_parallel_for_dynamic(const hc_column *column, int64_t count, int64_t grain, hc_work *work,
                             void *context);

// The two loops above, for modules that know nothing of the column.
hc_team hc_team_of(const hc_column *column);

// Sets all values of a tensor to 0, those of its halo too.
void hc_parallel_clear(const hc_column *column, hc_tensor *tensor);

// Whether arithmetic has overflowed, divided by 0 or been invalid since the last call: on the
// calling thread, or in parallel work that it has started.
bool hc_take_float_exceptions(void);

#endif
