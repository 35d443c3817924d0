// The cores that a rank's threads may use, on a node that it shares with other ranks.
#ifndef HC_MPI_CORES_H
#define HC_MPI_CORES_H

#include "mpi/comm.h"

// Collective. This rank's share of the cores that it may run on, at least 1. It heeds the binding
// of the launcher and of OpenMP, the other ranks of the node, the CPU quota of its cgroups,
// OMP_NUM_THREADS and OMP_THREAD_LIMIT.
int hc_core_share(hc_comm world);
// Not collective. Lets the calling thread run on all cores of its process. A thread that OpenMP has
// not made needs this, since under OMP_PROC_BIND it inherits the one core of the main thread.
void hc_unbind_thread(void);
// Not collective. Whether there may be other threads beside the one that calls MPI.
bool hc_mpi_allows_threads(void);

#endif
