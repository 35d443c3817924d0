// A sum whose bytes do not depend on the order or the grouping of its terms, so threads and ranks
// may each take any of them. It is the binned sum of Demmel and Nguyen's ReproBLAS, in integers.
//
// The bits of all doubles are cut into bins of 50 at fixed places. A sum holds the two highest bins
// that any of its terms has needed. Each term is rounded into them by itself, and they are added
// exactly. So a term loses at most 2^-48 of the largest one. Terms beyond 2e300 count as infinite.
#ifndef HC_BASE_SUM_H
#define HC_BASE_SUM_H

#include "base/common.h"

#include <string.h>

typedef __int128 hc_int128 __attribute__((aligned(8)));

// It starts as zeros.
typedef struct {
    hc_int128 high, low;
    int32_t top;              // the number of the high bin
    uint32_t infinities;      // a bit for each sign; a NaN sets both
    uint32_t least, greatest; // ranks among the floats, from either end; 0 while there is none
} hc_sum;

void hc_sum_add(hc_sum *sum, double term);
void hc_sum_merge(hc_sum *sum, const hc_sum *other);
double hc_sum_value(const hc_sum *sum);

// A sum also carries the extremes of the values that it has been shown, which need not be its
// terms. They pass over NaN, and are infinite until there is a value.
void hc_sum_show(hc_sum *sum, int64_t count, const float *values);
float hc_sum_least(const hc_sum *sum);
float hc_sum_greatest(const hc_sum *sum);

// The rest is for the kernels, which add many terms at once.

enum { HC_BIN_BITS = 50, HC_LOWEST_BIN = -950 }; // the exponent of the unit of bin 0
// A term fits a bin if it has at least -HC_BIN_REACH units, and fewer than HC_BIN_REACH.
#define HC_BIN_REACH ((uint64_t)1 << (HC_BIN_BITS - 2))

static inline uint64_t hc_bits_of(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

// 1.5 * 2^52 units of a bin. Adding it rounds a term to whole units, and leaves their number in the
// lowest bits.
static inline double hc_bin_rounder(int bin) {
    uint64_t bits = (uint64_t)(1023 + 52 + HC_LOWEST_BIN + bin * HC_BIN_BITS) << 52 | 1ULL << 51;
    double rounder;
    memcpy(&rounder, &bits, sizeof rounder);
    return rounder;
}

// Moves the bins up until the term fits. False if it never does.
bool hc_sum_make_room(hc_sum *sum, double term);

#endif
