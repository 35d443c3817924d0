// All sums of the model's numbers over ranks, and the one place that decides their order.
//
// Threads never add into a shared total. Each row of a subdomain gets a term of its own, whichever
// thread computes it. The terms of a batch element are then added in memory order, in double, and
// the ranks' results last. So threads never change a sum, and layouts change only its rounding.
// Of the ranks that hold copies of a replicated layer, only one counts.
#ifndef HC_MPI_REDUCE_H
#define HC_MPI_REDUCE_H

#include "mpi/grid.h"

#include <math.h>

// What is known of some values. A user fills in only the members that it reads later.
typedef struct {
    double sum, squares, count;
    double least, greatest;
} hc_partial_sum;

static inline hc_partial_sum hc_empty_sum(void) {
    return (hc_partial_sum){.least = INFINITY, .greatest = -INFINITY};
}

// The squares are those of the values' distances from `centre`.
hc_partial_sum hc_sum_values(const float *values, int64_t count, double centre);

// A sum, with extremes, over each batch element of a layer.
typedef struct hc_reduction {
    const hc_grid *grid;
    hc_domain domain;
    hc_partial_sum *rows;      // the caller sets one for each row of its subdomain, in memory order
    hc_partial_sum *totals;    // the results, by global batch element
    struct hc_reduction *next; // one that hc_reduce_batch takes along in the same message
} hc_reduction;

bool hc_reduction_create(hc_reduction *reduction, hc_pool *pool, const hc_grid *grid,
                         hc_domain domain);

// The functions below are collective, and leave the same bytes on all the ranks that take part.

// Among the ranks of a batch slice. `totals` needs room for the whole batch, but only the
// slice's own elements are set.
void hc_reduce_slice(hc_reduction *reduction, hc_partial_sum *totals);
// Among all ranks, for `first` and those that follow it. `totals` needs room for a batch of each.
void hc_reduce_batch(hc_reduction *first, hc_partial_sum *totals);
// Among the ranks of a batch slice, for terms that are vectors of `width` floats. Each of the
// slice's batch elements has `count` terms in a row, and gets `width` totals.
void hc_reduce_vectors(const hc_grid *grid, hc_domain domain, const float *terms, int64_t count,
                       int64_t width, double *totals);

// For sums that are not over the rows of a layer, such as those of weights: each value becomes
// that of all ranks.
void hc_reduce_partials(hc_comm comm, hc_partial_sum *partials, int64_t count);
void hc_sum_doubles(hc_comm comm, double *values, int64_t count);

// A sum that goes on while its ranks compute. The values are out of bounds until it has finished.
typedef struct {
    MPI_Request request;
    bool is_pending;
} hc_running_sum;

void hc_start_sum(hc_comm comm, float *values, int count, hc_running_sum *sum);
// MPI moves messages only while it is being called, so call this between pieces of work.
void hc_nudge_sum(hc_running_sum *sum);
void hc_finish_sum(hc_running_sum *sum);

#endif
