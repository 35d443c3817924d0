// Redistribution: copies one batch element between tensors that hold different boxes of a layer,
// over the ranks of a slice. Each value goes from the rank that supplies it to all that need it.
#ifndef HC_MPI_REDISTRIBUTE_H
#define HC_MPI_REDISTRIBUTE_H

#include "mpi/exchange.h"

// Sets `box` to one of the boxes that the rank at `place` supplies, in global coordinates. False if
// it has no more than `index` of them. No two ranks supply the same value to a third.
typedef bool hc_supply(const void *context, hc_place place, int64_t index, hc_box *box);
// The box that the tensor of the rank at `place` holds, without its halo. It may be empty.
typedef hc_box hc_holding(const void *context, hc_place place);

typedef struct {
    const void *context;
    hc_holding *source_box, *target_box;
    hc_supply *supplies; // NULL for all of the source's box
    bool is_replicated;  // every rank's source has all that its target needs
    bool is_in_place;    // the source is the target, so a rank copies nothing to itself
} hc_redistribution;

// Plans for tensors laid out like these two. Not collective.
hc_exchange *hc_plan_redistribution(hc_pool *pool, const hc_grid *grid, hc_redistribution pattern,
                                    const hc_tensor *source, const hc_tensor *target);
// Collective over the slice. If that has one rank, several threads may call it at once.
void hc_redistribute(const hc_exchange *plan, hc_tensor source, hc_tensor target);

#endif
