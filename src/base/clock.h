#ifndef HC_BASE_CLOCK_H
#define HC_BASE_CLOCK_H

#include <time.h>

// Seconds on a clock that never jumps. Only differences mean anything.
static inline double hc_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
