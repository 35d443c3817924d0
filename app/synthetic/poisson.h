// Poisson counts by table, since a sample needs millions of them.
#ifndef HC_APP_SYNTHETIC_POISSON_H
#define HC_APP_SYNTHETIC_POISSON_H

#include "base/common.h"

// The tables cover means from e^-8 to e^5, in steps of 1/64 of the logarithm.
enum { HC_POISSON_LOWEST_LOG = -8, HC_POISSON_HIGHEST_LOG = 5, HC_POISSON_STEPS = 64 };
enum { HC_POISSON_MEANS = (HC_POISSON_HIGHEST_LOG - HC_POISSON_LOWEST_LOG) * HC_POISSON_STEPS };
enum { HC_POISSON_COUNTS = 256, HC_POISSON_GUIDE_BITS = 8 };

typedef struct {
    uint32_t cumulative[HC_POISSON_COUNTS];    // the chance of each count or less, times 2^32
    uint8_t guide[1 << HC_POISSON_GUIDE_BITS]; // the least count that a draw's top bits allow
} hc_poisson_table;

void hc_poisson_fill_tables(hc_poisson_table tables[HC_POISSON_MEANS]);

// The logarithm of the mean must be below HC_POISSON_HIGHEST_LOG.
static inline int hc_poisson_count(const hc_poisson_table *tables, float log_mean,
                                   uint32_t random) {
    int step = (int)((log_mean - HC_POISSON_LOWEST_LOG) * HC_POISSON_STEPS);
    const hc_poisson_table *table = &tables[hc_max(0, hc_min(step, HC_POISSON_MEANS - 1))];
    int count = table->guide[random >> (32 - HC_POISSON_GUIDE_BITS)];
    while (random > table->cumulative[count])
        count++;
    return count;
}

#endif
