// Starts MPI for the program, under whatever has launched it: mpiexec, Slurm's srun, or nothing.
#ifndef HC_MPI_LAUNCHER_H
#define HC_MPI_LAUNCHER_H

#include "base/common.h"

// Calls MPI_Init_thread. Fails if the launcher has started several processes that MPI has not
// joined into one job, since each would then do the whole run and write the same files. MPI is
// running either way.
bool hc_start_mpi(int *count, char ***arguments);

// Fails in the same way if the launcher has started several processes at all.
bool hc_is_launched_alone(void);

#endif
