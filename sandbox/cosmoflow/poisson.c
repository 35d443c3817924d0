#include "sandbox/cosmoflow/poisson.h"

#include <math.h>

static void fill_table(poisson_table *table, double mean) {
    double chance = exp(-mean), sum = 0;
    for (int count = 0; count < POISSON_COUNTS; count++) {
        sum += chance;
        chance *= mean / (count + 1);
        table->cumulative[count] = (uint32_t)fmin(UINT32_MAX, sum * 0x1p32);
    }
    table->cumulative[POISSON_COUNTS - 1] = UINT32_MAX;
    int count = 0;
    for (uint32_t top = 0; top < sizeof table->guide; top++) {
        while (top << (32 - POISSON_GUIDE_BITS) > table->cumulative[count])
            count++;
        table->guide[top] = (uint8_t)count;
    }
}

void poisson_fill_tables(poisson_table tables[POISSON_MEANS]) {
    for (int step = 0; step < POISSON_MEANS; step++)
        fill_table(&tables[step], exp(POISSON_LOWEST_LOG + (step + 0.5) / POISSON_STEPS));
}
