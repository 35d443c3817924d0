// Sums and extremes that are combined over the ranks in one reduction.
#ifndef HC_MPI_REDUCE_H
#define HC_MPI_REDUCE_H

#include "mpi/comm.h"

#include <math.h>

typedef struct {
    double sum, squares, count;
    double least, greatest;
} hc_partial_sum;

static inline hc_partial_sum hc_empty_sum(void) {
    return (hc_partial_sum){.least = INFINITY, .greatest = -INFINITY};
}

static inline void hc_add_partial(hc_partial_sum *total, const hc_partial_sum *part) {
    total->sum += part->sum;
    total->squares += part->squares;
    total->count += part->count;
    total->least = part->least < total->least ? part->least : total->least;
    total->greatest = part->greatest > total->greatest ? part->greatest : total->greatest;
}

// Collective. Replaces each partial sum, on all ranks, by that of all ranks. None takes no message.
void hc_reduce_partials(hc_comm comm, hc_partial_sum *partials, int64_t count);

#endif
