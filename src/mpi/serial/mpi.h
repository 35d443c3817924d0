// Stands in for MPI in a build with MPICC=none. Its world has one rank, and a group of one rank
// sends nothing, so most of these names need only compile.
#ifndef HC_MPI_SERIAL_MPI_H
#define HC_MPI_SERIAL_MPI_H

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

// Defined in such a build alone: what to tell a user who asks it for ranks.
#define HC_WITHOUT_MPI                                                                             \
    "This hypercol is built without MPI. For several ranks, install Open MPI or MPICH (or load "   \
    "its module), and run `pip install --force-reinstall --no-deps .` or `make install` in "       \
    "hypercol's source folder"

typedef int MPI_Comm, MPI_Datatype, MPI_Op, MPI_Request, MPI_Status;
typedef ptrdiff_t MPI_Aint;

enum { MPI_COMM_NULL, MPI_COMM_WORLD };
enum { MPI_BYTE, MPI_CHAR, MPI_INT, MPI_INT64_T, MPI_FLOAT };
enum { MPI_SUM, MPI_MIN, MPI_MAX, MPI_BOR };
enum { MPI_THREAD_FUNNELED, MPI_COMM_TYPE_SHARED, MPI_INFO_NULL, MPI_UNDEFINED };
#define MPI_IN_PLACE NULL
#define MPI_STATUS_IGNORE NULL

#define MPI_Init_thread(count, arguments, asked, level)                                            \
    ((void)(count), (void)(arguments), *(level) = (asked))
#define MPI_Initialized(has_begun) (*(has_begun) = 0)
#define MPI_Query_thread(level) (*(level) = MPI_THREAD_FUNNELED)
#define MPI_Finalize() ((void)0)
#define MPI_Comm_rank(comm, rank) (*(rank) = 0)
#define MPI_Comm_size(comm, size) (*(size) = 1)
#define MPI_Comm_free(comm) (*(comm) = MPI_COMM_NULL)

_Noreturn static inline void hc_needs_peers(const char *caller, ...) {
    fprintf(stderr, "hypercol: %s has called MPI in a build without it\n", caller);
    abort();
}

#define MPI_Allgather(...) hc_needs_peers(__func__, __VA_ARGS__)
#define MPI_Allgatherv(...) hc_needs_peers(__func__, __VA_ARGS__)
#define MPI_Allreduce(...) hc_needs_peers(__func__, __VA_ARGS__)
#define MPI_Bcast(...) hc_needs_peers(__func__, __VA_ARGS__)
#define MPI_Comm_split(...) hc_needs_peers(__func__, __VA_ARGS__)
#define MPI_Comm_split_type(...) hc_needs_peers(__func__, __VA_ARGS__)
#define MPI_Get_count(...) hc_needs_peers(__func__, __VA_ARGS__)
#define MPI_Ibarrier(...) hc_needs_peers(__func__, __VA_ARGS__)
#define MPI_Irecv(...) hc_needs_peers(__func__, __VA_ARGS__)
#define MPI_Isend(...) hc_needs_peers(__func__, __VA_ARGS__)
#define MPI_Op_create(...) hc_needs_peers(__func__, __VA_ARGS__)
#define MPI_Op_free(...) hc_needs_peers(__func__, __VA_ARGS__)
#define MPI_Recv(...) hc_needs_peers(__func__, __VA_ARGS__)
#define MPI_Recv_init(...) hc_needs_peers(__func__, __VA_ARGS__)
#define MPI_Request_free(...) hc_needs_peers(__func__, __VA_ARGS__)
#define MPI_Send(...) hc_needs_peers(__func__, __VA_ARGS__)
#define MPI_Send_init(...) hc_needs_peers(__func__, __VA_ARGS__)
#define MPI_Ssend(...) hc_needs_peers(__func__, __VA_ARGS__)
#define MPI_Startall(...) hc_needs_peers(__func__, __VA_ARGS__)
#define MPI_Test(...) hc_needs_peers(__func__, __VA_ARGS__)
#define MPI_Type_commit(...) hc_needs_peers(__func__, __VA_ARGS__)
#define MPI_Type_contiguous(...) hc_needs_peers(__func__, __VA_ARGS__)
#define MPI_Type_create_hindexed(...) hc_needs_peers(__func__, __VA_ARGS__)
#define MPI_Type_create_hvector(...) hc_needs_peers(__func__, __VA_ARGS__)
#define MPI_Type_free(...) hc_needs_peers(__func__, __VA_ARGS__)
#define MPI_Wait(...) hc_needs_peers(__func__, __VA_ARGS__)

#endif
