#include "app/synthetic/poisson.h"

#include <math.h>

static void fill_table(hc_poisson_table *table, double mean) {
    double chance = exp(-mean), sum = 0;
    for (int count = 0; count < HC_POISSON_COUNTS; count++) {
        sum += chance;
        chance *= mean / (count + 1);
        table->cumulative[count] = (uint32_t)fmin(UINT32_MAX, sum * 0x1p32);
    }
    table->cumulative[HC_POISSON_COUNTS - 1] = UINT32_MAX;
    int count = 0;
    for (uint32_t top = 0; top < sizeof table->guide; top++) {
        while (top << (32 - HC_POISSON_GUIDE_BITS) > table->cumulative[count])
            count++;
        table->guide[top] = (uint8_t)count;
    }
}

void hc_poisson_fill_tables(hc_poisson_table tables[HC_POISSON_MEANS]) {
    for (int step = 0; step < HC_POISSON_MEANS; step++)
        fill_table(&tables[step], exp(HC_POISSON_LOWEST_LOG + (step + 0.5) / HC_POISSON_STEPS));
}
