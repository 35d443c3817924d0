#include "mpi/cores.h"

#include "base/error.h"
#include "base/file.h"

#include <limits.h>
#include <math.h>
#include <omp.h>
#include <sched.h>
#include <stdlib.h>

// Each core counts for the part of it that is left when all ranks that may use it do.
static int share_of_bound_cores(hc_comm node) {
#ifdef CPU_SETSIZE
    cpu_set_t mine;
    int64_t users[CPU_SETSIZE] = {0};
    // An OpenMP runtime that binds threads has narrowed this thread's mask to a single place.
    bool known = sched_getaffinity(0, sizeof mine, &mine) == 0 && omp_get_num_places() == 0;
    for (int core = 0; known && core < CPU_SETSIZE; core++)
        users[core] = CPU_ISSET(core, &mine) != 0;
    hc_sum_integers(node, users, CPU_SETSIZE);
    if (known) {
        double share = 0;
        for (int core = 0; core < CPU_SETSIZE; core++)
            share += CPU_ISSET(core, &mine) ? 1.0 / (double)users[core] : 0;
        return (int)(share + 1e-6);
    }
#endif
    return omp_get_num_procs() / node.size;
}

// Threads beyond a container's quota are not slow but stopped, in turns, while the others wait.
static int cores_in_quota(void) {
    static const char path[] = "/sys/fs/cgroup/cpu.max";
    hc_buffer text = {0};
    double cores = 0;
    if (hc_exists(path) && hc_file_read_all(path, &text)) {
        char *rest;
        double quota = strtod(text.data, &rest), period = strtod(rest, NULL);
        cores = period > 0 ? ceil(quota / period) : 0;
    }
    hc_error_clear();
    hc_buffer_free(&text);
    return cores >= 1 && cores < INT_MAX ? (int)cores : INT_MAX;
}

int hc_core_share(hc_comm world) {
    hc_comm node = hc_comm_node(world);
    int share = hc_min(share_of_bound_cores(node), cores_in_quota() / node.size);
    hc_comm_free(&node);
    return hc_max(1, hc_min(share, omp_get_max_threads()));
}

bool hc_mpi_allows_threads(void) {
    int is_started, level = MPI_THREAD_FUNNELED;
    MPI_Initialized(&is_started);
    if (is_started)
        MPI_Query_thread(&level);
    return level >= MPI_THREAD_FUNNELED;
}
