// Poisson counts by table, since a sample needs millions of them.
#ifndef HC_SANDBOX_COSMOFLOW_POISSON_H
#define HC_SANDBOX_COSMOFLOW_POISSON_H

#include "base/common.h"

// The tables cover means from e^-8 to e^5, in steps of 1/64 of the logarithm.
enum { POISSON_LOWEST_LOG = -8, POISSON_HIGHEST_LOG = 5, POISSON_STEPS = 64 };
enum { POISSON_MEANS = (POISSON_HIGHEST_LOG - POISSON_LOWEST_LOG) * POISSON_STEPS };
enum { POISSON_COUNTS = 256, POISSON_GUIDE_BITS = 8 };

typedef struct {
    uint32_t cumulative[POISSON_COUNTS];    // the chance of each count or less, times 2^32
    uint8_t guide[1 << POISSON_GUIDE_BITS]; // the least count that a draw's top bits allow
} poisson_table;

void poisson_fill_tables(poisson_table tables[POISSON_MEANS]);

// The logarithm of the mean must be below POISSON_HIGHEST_LOG.
static inline int poisson_count(const poisson_table *tables, float log_mean, uint32_t random) {
    int step = (int)((log_mean - POISSON_LOWEST_LOG) * POISSON_STEPS);
    const poisson_table *table = &tables[hc_max(0, hc_min(step, POISSON_MEANS - 1))];
    int count = table->guide[random >> (32 - POISSON_GUIDE_BITS)];
    while (random > table->cumulative[count])
        count++;
    return count;
}

#endif
