// Shards: the near-equal parts of an array that the ranks of a group own.
#ifndef HC_MPI_SHARD_H
#define HC_MPI_SHARD_H

#include "mpi/grid.h"

// Shards start at multiples of so many floats, which fill a cache line.
enum { HC_SHARD_MULTIPLE = 16 };

typedef struct {
    int64_t first, count;
} hc_shard;

// One of `parts` parts of `count` values, cut at multiples of `multiple`.
hc_shard hc_aligned_part(int64_t count, int64_t multiple, int part, int parts);
// The part of `count` values that a rank of the group owns.
hc_shard hc_shard_of(int64_t count, int rank, int ranks);
// What two parts have in common. Its count may be 0.
hc_shard hc_shard_overlap(hc_shard a, hc_shard b);
// Collective. Each rank has set its own shard of `values`, and gets all the others.
void hc_gather_shards(hc_comm comm, float *values, int64_t count);

#endif
