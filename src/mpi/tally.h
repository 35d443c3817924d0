// Sums and extremes that are combined over the ranks in one reduction.
#ifndef HC_MPI_TALLY_H
#define HC_MPI_TALLY_H

#include "mpi/comm.h"

#include <math.h>

typedef struct {
    double sum, squares, count;
    double least, greatest;
} hc_tally;

static inline hc_tally hc_empty_tally(void) {
    return (hc_tally){.least = INFINITY, .greatest = -INFINITY};
}

static inline void hc_add_tally(hc_tally *total, const hc_tally *part) {
    total->sum += part->sum;
    total->squares += part->squares;
    total->count += part->count;
    total->least = part->least < total->least ? part->least : total->least;
    total->greatest = part->greatest > total->greatest ? part->greatest : total->greatest;
}

// Collective. Replaces each tally, on all ranks, by that of all ranks. None takes no message.
void hc_combine_tallies(hc_comm comm, hc_tally *tallies, int64_t count);

#endif
