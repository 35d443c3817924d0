// A team of threads, for modules that share out loops but know nothing of the column.
#ifndef HC_BASE_TEAM_H
#define HC_BASE_TEAM_H

#include "base/common.h"

// `parallel_for` shares 0 .. count - 1 among the threads: in equal parts, or if `is_dynamic` in
// pieces that they take as they become free.
typedef struct {
    int threads;
    void (*parallel_for)(const void *owner, int64_t count, bool is_dynamic, hc_work *work,
                         void *context);
    const void *owner;
} hc_team;

#endif
