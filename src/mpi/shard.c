#include "mpi/shard.h"

hc_shard hc_aligned_part(int64_t count, int64_t multiple, int part, int parts) {
    int64_t units = hc_ceil_div64(count, multiple);
    int64_t first = hc_min64(count, hc_shard_start(units, part, parts) * multiple);
    int64_t end = hc_min64(count, hc_shard_start(units, part + 1, parts) * multiple);
    return (hc_shard){first, end - first};
}

hc_shard hc_shard_of(int64_t count, int rank, int ranks) {
    return hc_aligned_part(count, HC_SHARD_MULTIPLE, rank, ranks);
}

hc_shard hc_shard_overlap(hc_shard a, hc_shard b) {
    int64_t first = hc_max64(a.first, b.first);
    return (hc_shard){first, hc_max64(0, hc_min64(a.first + a.count, b.first + b.count) - first)};
}

void hc_gather_shards(hc_comm comm, float *values, int64_t count) {
    hc_count_reduction(comm, count, sizeof *values);
    hc_count_collective(comm, count * (int64_t)sizeof *values);
    if (!hc_has_peers(comm))
        return;
    int counts[comm.size], firsts[comm.size];
    for (int rank = 0; rank < comm.size; rank++) {
        hc_shard shard = hc_shard_of(count, rank, comm.size);
        firsts[rank] = (int)shard.first;
        counts[rank] = (int)shard.count;
    }
    HC_WAITING(
        MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_FLOAT, values, counts, firsts, MPI_FLOAT, comm.handle));
}
