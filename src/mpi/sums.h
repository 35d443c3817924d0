// Sums over a layer's pixels, batch and ranks, with the same bytes for every layout and number of
// threads.
//
// Each thread adds to sums of its own, which have no order (base/sum.h). A term must not depend on
// the layout: it is one value, or a sum over one pixel's features, but never a row's.
// Of the ranks that hold copies of a replicated layer, only one counts.
#ifndef HC_MPI_SUMS_H
#define HC_MPI_SUMS_H

#include "base/sum.h"
#include "mpi/grid.h"

// `width` sums for each batch element of a layer.
typedef struct hc_sums {
    const hc_grid *grid;
    hc_domain domain;
    int width, threads;
    int64_t stride; // from one thread's parts to the next one's
    hc_sum *parts, *totals;
    struct hc_sums *next; // one that hc_reduce_together takes along in the same message
} hc_sums;

bool hc_sums_create(hc_sums *sums, hc_pool *pool, const hc_grid *grid, hc_domain domain, int width,
                    int threads);
// Empties the parts. Nothing else does, so they can be reduced again.
void hc_sums_clear(hc_sums *sums);

// The `width` sums that a thread adds to, for a batch element counted within the subdomain.
static inline hc_sum *hc_sums_part(const hc_sums *sums, int thread, int element) {
    return sums->parts + thread * sums->stride + (int64_t)element * sums->width;
}

// After a reduction, for a batch element counted within the whole batch.
static inline const hc_sum *hc_sums_totals(const hc_sums *sums, int element) {
    return sums->totals + (int64_t)element * sums->width;
}

static inline double hc_sums_total(const hc_sums *sums, int element, int index) {
    return hc_sum_value(hc_sums_totals(sums, element) + index);
}

// The functions below are collective.

// Among the ranks of a batch slice, which get the totals of their own elements.
void hc_reduce_in_slice(hc_sums *sums);
// Among all ranks, and over the batch too. The totals are those of element 0.
void hc_reduce_over_batch(hc_sums *sums);
// Among all ranks, which get the totals of all elements, for `first` and those that follow it.
// `room` has space for all their totals; one that is alone needs none.
void hc_reduce_together(hc_sums *first, hc_sum *room);
// For sums that are not over a layer: each becomes that of all ranks.
void hc_reduce_sums(hc_comm comm, hc_sum *sums, int64_t count);

#endif
