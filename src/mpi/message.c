#include "mpi/message.h"

enum { MESSAGE_TAG = 7 };

void hc_send_floats(hc_comm comm, int rank, const float *values, int count) {
    HC_WAITING(MPI_Ssend(values, count, MPI_FLOAT, rank, MESSAGE_TAG, comm.handle));
}

void hc_receive_floats(hc_comm comm, int rank, float *values, int count) {
    HC_WAITING(
        MPI_Recv(values, count, MPI_FLOAT, rank, MESSAGE_TAG, comm.handle, MPI_STATUS_IGNORE));
}
