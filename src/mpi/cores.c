#include "mpi/cores.h"

#include "base/host.h"
#include "base/log.h"

#include <math.h>
#include <omp.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

static void add_place(int place, cpu_set_t *cores) {
    int ids[CPU_SETSIZE], count = omp_get_place_num_procs(place);
    if (count > CPU_SETSIZE)
        return;
    omp_get_place_proc_ids(place, ids);
    for (int i = 0; i < count; i++)
        CPU_SET(ids[i], cores);
}

// An OpenMP runtime that binds threads narrows the main thread's mask to one place before main
// starts, so the process's cores are those of all places. Empty if the machine has too many to ask.
static cpu_set_t cores_of_process(void) {
    cpu_set_t cores;
    CPU_ZERO(&cores);
    for (int place = 0; place < omp_get_num_places(); place++)
        add_place(place, &cores);
    if (CPU_COUNT(&cores) == 0)
        sched_getaffinity(0, sizeof cores, &cores);
    return cores;
}

void hc_unbind_thread(void) {
    cpu_set_t cores = cores_of_process();
    sched_setaffinity(0, sizeof cores, &cores);
}

// Each core counts for the part of it that is left when all ranks that may use it do.
static double fraction_of(hc_comm node, cpu_set_t cores) {
    int64_t users[CPU_SETSIZE];
    for (int core = 0; core < CPU_SETSIZE; core++)
        users[core] = CPU_ISSET(core, &cores) != 0;
    hc_sum_integers(node, users, CPU_SETSIZE);
    double share = 0;
    for (int core = 0; core < CPU_SETSIZE; core++)
        share += CPU_ISSET(core, &cores) ? 1.0 / (double)users[core] : 0;
    return CPU_COUNT(&cores) > 0 ? share / CPU_COUNT(&cores) + 1e-9 : 1.0 / node.size;
}

// OpenMP counts the cores that the launcher has given. Only places that the user has listed or
// counted, such as "{0},{2}" or "cores(4)", leave some of them out.
static int share_of_cores(hc_comm node) {
    const char *places = getenv("OMP_PLACES");
    bool are_listed = places ? strpbrk(places, "0123456789") : getenv("GOMP_CPU_AFFINITY");
    cpu_set_t cores = cores_of_process();
    return (int)(fraction_of(node, cores) * (are_listed ? CPU_COUNT(&cores) : omp_get_num_procs()));
}

// Threads beyond a cgroup's quota are not slow but stopped, in turns, while the others wait.
static double share_of_quota(hc_comm node) {
    hc_host_limit quota = hc_cgroup_cores();
    hc_comm sharers = hc_comm_split(node, quota.group);
    double share = ceil(quota.amount) / sharers.size;
    hc_comm_free(&sharers);
    return share;
}

// Ranks that have the same places all pin their threads from the first place on.
static bool main_threads_collide(hc_comm node) {
    cpu_set_t cores;
    CPU_ZERO(&cores);
    sched_getaffinity(0, sizeof cores, &cores);
    return fraction_of(node, cores) * CPU_COUNT(&cores) < 1;
}

int hc_core_share(hc_comm world) {
    hc_comm node = hc_comm_node(world);
    int bound = share_of_cores(node);
    if (hc_any(world, main_threads_collide(node) && bound > 0 && omp_get_num_places() > 0))
        hc_warn("OpenMP pins the threads of several ranks to the same cores, while others are "
                "idle; unset OMP_PROC_BIND and OMP_PLACES, or bind each rank to cores of its own "
                "(mpiexec --map-by slot:PE=N, srun --cpus-per-task=N)");
    int share = (int)fmin(bound, share_of_quota(node));
    hc_comm_free(&node);
    return hc_max(1, hc_min(share, hc_min(omp_get_max_threads(), omp_get_thread_limit())));
}

bool hc_mpi_allows_threads(void) {
    int is_started, level = MPI_THREAD_FUNNELED;
    MPI_Initialized(&is_started);
    if (is_started)
        MPI_Query_thread(&level);
    return level >= MPI_THREAD_FUNNELED;
}
