#ifndef HC_MPI_CORES_H
#define HC_MPI_CORES_H

#include "mpi/comm.h"

// Collective. This rank's share of the cores that it may run on, at least 1. It heeds CPU binding,
// the other ranks of the node, a container's CPU quota, and OMP_NUM_THREADS.
int hc_core_share(hc_comm world);
// Not collective. Whether there may be other threads beside the one that calls MPI.
bool hc_mpi_allows_threads(void);

#endif
