#include "mpi/launcher.h"

#include "base/error.h"
#include "base/log.h"

#include <mpi.h>
#include <stdlib.h>

#define USE(mpi, srun_flag)                                                                        \
    "This hypercol is built with " mpi ": use the mpiexec of that MPI, or srun " srun_flag
#if defined HC_WITHOUT_MPI
#define REMEDY HC_WITHOUT_MPI
#elif defined OPEN_MPI
#define SRUN_FLAG "--mpi=pmix"
#define REMEDY USE("Open MPI", SRUN_FLAG)
#else
#define REMEDY USE("MPICH or one of its kin", "--mpi=pmi2")
#endif

static long number_in(const char *variable) {
    const char *value = getenv(variable);
    return value ? strtol(value, NULL, 10) : 0;
}

// The variable in which the launcher has put its number of processes, or NULL. An mpiexec may run
// within an srun, and so comes first. The tasks of `srun --pty` are a shell's, and no ranks.
static const char *size_variable(void) {
    static const char *const names[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE"};
    for (int i = 0; i < HC_COUNT(names); i++)
        if (getenv(names[i]))
            return names[i];
    return getenv("SLURM_STEP_NUM_TASKS") && !getenv("SLURM_PTY_PORT") ? "SLURM_STEP_NUM_TASKS"
                                                                       : NULL;
}

static long process_count(void) {
    const char *variable = size_variable();
    return variable ? number_in(variable) : 1;
}

#ifdef OPEN_MPI
static void prepare_open_mpi(long processes) {
    // Started without mpiexec, it would launch a daemon, which takes time and needs ssh.
    setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
    if (getenv("OMPI_COMM_WORLD_SIZE") || getenv("PMIX_RANK"))
        return;
    if (processes <= 1) {
        // Lone processes would all make and remove one session folder, and fail when they meet.
        setenv("OMPI_MCA_orte_create_session_dirs", "0", 0);
        // Within a step of Slurm it would look for other ranks, and abort for want of PMI.
        unsetenv("SLURM_STEP_ID");
    } else if (getenv("SLURM_STEP_ID") && number_in("SLURM_PROCID") == 0) {
        // It aborts without returning, unless it was built with Slurm's own PMI library.
        hc_warn("srun has offered no PMIx; if MPI fails to start, use srun " SRUN_FLAG);
    }
}
#endif

bool hc_is_launched_alone(void) {
    return process_count() <= 1 ||
           hc_fail("the launcher has started %ld processes, but each is alone, so all would "
                   "do the same run. " REMEDY ". For runs that are meant to be separate, unset %s",
                   process_count(), size_variable());
}

bool hc_start_mpi(int *count, char ***arguments) {
#ifdef OPEN_MPI
    prepare_open_mpi(process_count());
#endif
    int thread_level, ranks;
    MPI_Init_thread(count, arguments, MPI_THREAD_FUNNELED, &thread_level);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    return ranks > 1 || hc_is_launched_alone();
}
