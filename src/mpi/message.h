// Floats from one rank of a group to another.
#ifndef HC_MPI_MESSAGE_H
#define HC_MPI_MESSAGE_H

#include "mpi/comm.h"

// Returns once the floats have been received, so that messages never pile up in a root's memory.
void hc_send_floats(hc_comm comm, int rank, const float *values, int count);
void hc_receive_floats(hc_comm comm, int rank, float *values, int count);

#endif
