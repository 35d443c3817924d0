// What every file needs: the basic C types and a few small helpers.
#ifndef HC_BASE_COMMON_H
#define HC_BASE_COMMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HC_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define HC_COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

// One thread's share of a parallel loop: the indices from `first` up to `end`.
typedef void hc_work(void *context, int64_t first, int64_t end, int thread);

static inline int hc_min(int a, int b) {
    return a < b ? a : b;
}

static inline int hc_max(int a, int b) {
    return a > b ? a : b;
}

static inline int64_t hc_min64(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t hc_max64(int64_t a, int64_t b) {
    return a > b ? a : b;
}

// From here on, a divisor is positive. The first two round down for negative numbers too.
static inline int hc_floor_div(int a, int divisor) {
    return (a < 0 ? a - divisor + 1 : a) / divisor;
}

static inline int hc_floor_mod(int a, int divisor) {
    return a - divisor * hc_floor_div(a, divisor);
}

static inline int hc_ceil_div(int a, int divisor) {
    return (a + divisor - 1) / divisor;
}

static inline int64_t hc_ceil_div64(int64_t a, int64_t divisor) {
    return (a + divisor - 1) / divisor;
}

static inline int hc_round_up(int a, int divisor) {
    return hc_ceil_div(a, divisor) * divisor;
}

static inline int64_t hc_round_up64(int64_t a, int64_t divisor) {
    return hc_ceil_div64(a, divisor) * divisor;
}

#endif
