// A group of ranks and its collective operations. They are collective unless they say otherwise.
// A group of one rank never calls MPI, so serial tools and tests need not start it.
#ifndef HC_MPI_COMM_H
#define HC_MPI_COMM_H

#include "base/clock.h"
#include "base/memory.h"

#include <mpi.h>

typedef struct {
    MPI_Comm handle;
    int rank, size;
} hc_comm;

// In a dry-run group, operations only count their bytes.
static inline bool hc_is_dry_run(hc_comm comm) {
    return comm.size > 1 && comm.handle == MPI_COMM_NULL;
}

static inline bool hc_has_peers(hc_comm comm) {
    return comm.size > 1 && !hc_is_dry_run(comm);
}

// What this process has sent as halos, and has put into reductions of the model's numbers. The few
// words by which ranks agree on errors and signals are not counted.
typedef struct {
    int64_t halo_bytes, reduction_bytes;
    double waiting_seconds; // in all the blocking calls of a step
    // For the model of a step's time, with those words too: how often it has awaited messages, and
    // the number and the bytes of those.
    int64_t rounds, messages, message_bytes;
} hc_traffic;

extern hc_traffic hc_traffic_so_far;
#define HC_WAITING(call)                                                                           \
    do {                                                                                           \
        double waiting_since = hc_seconds();                                                       \
        call;                                                                                      \
        hc_traffic_so_far.waiting_seconds += hc_seconds() - waiting_since;                         \
    } while (0)

// Adds a reduction of so many values to hc_traffic_so_far. Not collective.
void hc_count_reduction(hc_comm comm, int64_t count, size_t size);
// Adds a round. Give what is sent or what is received, whichever is more. Not collective.
void hc_count_round(int64_t messages, int64_t bytes);
// Adds the rounds of a collective operation in which a rank gets all but its share of `bytes`.
void hc_count_collective(hc_comm comm, int64_t bytes);

hc_comm hc_comm_serial(void);
hc_comm hc_comm_of(MPI_Comm handle);
// Groups the ranks by colour, keeping their order. A negative colour gives a group of size 0.
hc_comm hc_comm_split(hc_comm comm, int colour);
// The ranks that share this one's memory.
hc_comm hc_comm_node(hc_comm comm);
void hc_comm_free(hc_comm *comm);

// True if no rank has failed or has an error pending. Otherwise all get the first one's message.
bool hc_agree(hc_comm comm, bool ok);

// A barrier at which early ranks sleep, so that spare ranks take no core from those at work.
void hc_wait_idly(hc_comm comm);

// From rank 0 to the others.
void hc_broadcast(hc_comm comm, void *bytes, size_t size);
bool hc_broadcast_buffer(hc_comm comm, hc_buffer *buffer);
// `all` gets each rank's bytes, in the order of the ranks.
void hc_gather_to_all(hc_comm comm, const void *mine, int size, void *all);

// Between two ranks, for less than 2 GB. The second returns the size of the message.
void hc_send(hc_comm comm, int rank, const void *bytes, size_t size);
size_t hc_receive(hc_comm comm, int rank, void *bytes, size_t capacity);
// The same for floats. The sender waits for the receiver, so messages never pile up in its memory.
void hc_send_floats(hc_comm comm, int rank, const float *values, int count);
void hc_receive_floats(hc_comm comm, int rank, float *values, int count);

// Each replaces the values on all ranks by the result over all ranks. Sums that round are in
// mpi/sums.h and mpi/block_sum.h.
void hc_all_reduce(hc_comm comm, void *values, int64_t count, size_t size, MPI_Datatype type,
                   MPI_Op operation);
void hc_sum_integers(hc_comm comm, int64_t *values, int64_t count);
void hc_max_integers(hc_comm comm, int64_t *values, int64_t count);
void hc_or_bytes(hc_comm comm, void *bytes, size_t size);
bool hc_any(hc_comm comm, bool mine);

#endif
