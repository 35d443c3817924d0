// The engine's threads.
#ifndef HC_COLUMN_THREADS_H
#define HC_COLUMN_THREADS_H

#include "column/tiles.h"

// Threads take pieces as they become free, so one that loses its core for a while, as to the thread
// that decodes input, holds nobody up. It gives up having the same part in the same cache each
// step.
void hc_in_turns(const hc_column *column, int64_t count, hc_work *work, void *context);

#endif
