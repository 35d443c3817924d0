// Clocks and sleeping, in seconds.
#ifndef HC_BASE_CLOCK_H
#define HC_BASE_CLOCK_H

#include <time.h>

// Seconds on a clock that never jumps. Only differences mean anything.
static inline double hc_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

// Seconds since 1970, which other machines roughly agree on.
static inline double hc_calendar_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

// A signal may cut it short.
static inline void hc_sleep(double seconds) {
    if (seconds > 0 && seconds < 1e9) {
        time_t whole = (time_t)seconds;
        nanosleep(&(struct timespec){whole, (long)(1e9 * (seconds - (double)whole))}, NULL);
    }
}

#endif
