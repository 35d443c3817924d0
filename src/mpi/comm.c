#include "mpi/comm.h"

#include "base/error.h"

#include <stdio.h>
#include <string.h>

// MPI counts are ints, so long arrays travel in pieces.
enum { LARGEST_COUNT = 1 << 26 };
enum { MESSAGE_TAG = 2, FLOATS_TAG = 7 };

hc_traffic hc_traffic_so_far;

hc_comm hc_comm_serial(void) {
    return (hc_comm){MPI_COMM_NULL, 0, 1};
}

hc_comm hc_comm_of(MPI_Comm handle) {
    hc_comm comm = {handle, 0, 0};
    if (handle != MPI_COMM_NULL) {
        MPI_Comm_rank(handle, &comm.rank);
        MPI_Comm_size(handle, &comm.size);
    }
    return comm;
}

hc_comm hc_comm_split(hc_comm comm, int colour) {
    if (comm.size == 1)
        return colour < 0 ? hc_comm_of(MPI_COMM_NULL) : hc_comm_serial();
    MPI_Comm part;
    MPI_Comm_split(comm.handle, colour < 0 ? MPI_UNDEFINED : colour, comm.rank, &part);
    return hc_comm_of(part);
}

hc_comm hc_comm_node(hc_comm comm) {
    if (comm.size == 1)
        return hc_comm_serial();
    MPI_Comm node;
    MPI_Comm_split_type(comm.handle, MPI_COMM_TYPE_SHARED, comm.rank, MPI_INFO_NULL, &node);
    return hc_comm_of(node);
}

void hc_comm_free(hc_comm *comm) {
    if (comm->size > 0 && comm->handle != MPI_COMM_NULL)
        MPI_Comm_free(&comm->handle);
    comm->size = 0;
}

bool hc_agree(hc_comm comm, bool ok) {
    ok = ok && !hc_error_pending();
    hc_count_collective(comm, 0);
    if (!hc_has_peers(comm))
        return ok;
    int first_failed = ok ? comm.size : comm.rank;
    HC_WAITING(MPI_Allreduce(MPI_IN_PLACE, &first_failed, 1, MPI_INT, MPI_MIN, comm.handle));
    if (first_failed == comm.size)
        return true;
    char message[HC_ERROR_SIZE] = "";
    snprintf(message, sizeof message, "%s", hc_error_message());
    HC_WAITING(MPI_Bcast(message, sizeof message, MPI_CHAR, first_failed, comm.handle));
    hc_error_clear();
    return hc_fail("%s", message);
}

void hc_wait_idly(hc_comm comm) {
    if (!hc_has_peers(comm))
        return;
    MPI_Request request;
    MPI_Ibarrier(comm.handle, &request);
    for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), !done;)
        hc_sleep(0.002);
}

void hc_broadcast(hc_comm comm, void *bytes, size_t size) {
    for (int64_t at = 0; hc_has_peers(comm) && at < (int64_t)size; at += LARGEST_COUNT)
        HC_WAITING(MPI_Bcast((char *)bytes + at, (int)hc_min64(LARGEST_COUNT, (int64_t)size - at),
                             MPI_BYTE, 0, comm.handle));
}

bool hc_broadcast_buffer(hc_comm comm, hc_buffer *buffer) {
    int64_t size = (int64_t)buffer->size;
    hc_broadcast(comm, &size, sizeof size);
    if (!hc_agree(comm, hc_buffer_resize(buffer, size, 1)))
        return false;
    hc_broadcast(comm, buffer->data, buffer->size);
    return true;
}

void hc_gather_to_all(hc_comm comm, const void *mine, int size, void *all) {
    if (hc_has_peers(comm))
        HC_WAITING(MPI_Allgather(mine, size, MPI_BYTE, all, size, MPI_BYTE, comm.handle));
    else
        memcpy(all, mine, (size_t)size);
}

void hc_send(hc_comm comm, int rank, const void *bytes, size_t size) {
    MPI_Send(bytes, (int)size, MPI_BYTE, rank, MESSAGE_TAG, comm.handle);
}

size_t hc_receive(hc_comm comm, int rank, void *bytes, size_t capacity) {
    MPI_Status status;
    int size;
    HC_WAITING(MPI_Recv(bytes, (int)capacity, MPI_BYTE, rank, MESSAGE_TAG, comm.handle, &status));
    MPI_Get_count(&status, MPI_BYTE, &size);
    return (size_t)size;
}

void hc_send_floats(hc_comm comm, int rank, const float *values, int count) {
    HC_WAITING(MPI_Ssend(values, count, MPI_FLOAT, rank, FLOATS_TAG, comm.handle));
}

void hc_receive_floats(hc_comm comm, int rank, float *values, int count) {
    HC_WAITING(
        MPI_Recv(values, count, MPI_FLOAT, rank, FLOATS_TAG, comm.handle, MPI_STATUS_IGNORE));
}

void hc_count_reduction(hc_comm comm, int64_t count, size_t size) {
    if (comm.size > 1)
        hc_traffic_so_far.reduction_bytes += count * (int64_t)size;
}

void hc_count_round(int64_t messages, int64_t bytes) {
    if (messages == 0)
        return;
    hc_traffic_so_far.rounds++;
    hc_traffic_so_far.messages += messages;
    hc_traffic_so_far.message_bytes += bytes;
}

// By recursive doubling.
void hc_count_collective(hc_comm comm, int64_t bytes) {
    for (int64_t reached = 1; reached < comm.size; reached *= 2)
        hc_count_round(1, reached == 1 ? bytes - bytes / comm.size : 0);
}

void hc_all_reduce(hc_comm comm, void *values, int64_t count, size_t size, MPI_Datatype type,
                   MPI_Op operation) {
    hc_count_collective(comm, 2 * count * (int64_t)size);
    for (int64_t at = 0; hc_has_peers(comm) && at < count; at += LARGEST_COUNT)
        HC_WAITING(MPI_Allreduce(MPI_IN_PLACE, (char *)values + (size_t)at * size,
                                 (int)hc_min64(LARGEST_COUNT, count - at), type, operation,
                                 comm.handle));
}

void hc_sum_integers(hc_comm comm, int64_t *values, int64_t count) {
    hc_count_reduction(comm, count, sizeof *values);
    hc_all_reduce(comm, values, count, sizeof *values, MPI_INT64_T, MPI_SUM);
}

void hc_max_integers(hc_comm comm, int64_t *values, int64_t count) {
    hc_all_reduce(comm, values, count, sizeof *values, MPI_INT64_T, MPI_MAX);
}

void hc_or_bytes(hc_comm comm, void *bytes, size_t size) {
    hc_all_reduce(comm, bytes, (int64_t)size, 1, MPI_BYTE, MPI_BOR);
}

bool hc_any(hc_comm comm, bool mine) {
    int64_t any = mine;
    hc_max_integers(comm, &any, 1);
    return any != 0;
}
