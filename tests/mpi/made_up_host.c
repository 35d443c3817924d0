// Preloaded into the program, this shows it a made-up machine, and touches no real cgroup or core.
// MADE_UP_ROOT is a folder with proc/self/cgroup and sys/fs/cgroup. Each process has 8 cores: the
// same 8, or with MADE_UP_BINDING those of its rank. In the root, %d stands for the rank.
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CORES = 8 };

static _Thread_local cpu_set_t pinned;

static int rank(void) {
    const char *text = getenv("OMPI_COMM_WORLD_RANK");
    text = text ? text : getenv("PMI_RANK");
    return text ? (int)strtol(text, NULL, 10) : 0;
}

FILE *fopen(const char *filename, const char *modes) {
    FILE *(*real)(const char *, const char *) = dlsym(RTLD_NEXT, "fopen");
    bool is_cgroup = strstr(filename, "/sys/fs/cgroup") == filename ||
                     strcmp(filename, "/proc/self/cgroup") == 0;
    char root[1024], moved[8192];
    snprintf(root, sizeof root, getenv("MADE_UP_ROOT"), rank());
    snprintf(moved, sizeof moved, "%s%s", root, filename);
    return real(is_cgroup ? moved : filename, modes);
}

int sched_getaffinity(pid_t pid, size_t cpusetsize, cpu_set_t *cpuset) {
    (void)pid;
    int first = getenv("MADE_UP_BINDING") ? CORES * rank() : 0;
    CPU_ZERO_S(cpusetsize, cpuset);
    for (int core = first; core < first + CORES; core++)
        if (CPU_COUNT(&pinned) == 0 || CPU_ISSET(core, &pinned))
            CPU_SET_S(core, cpusetsize, cpuset);
    return 0;
}

int pthread_getaffinity_np(pthread_t th, size_t cpusetsize, cpu_set_t *cpuset) {
    (void)th;
    return sched_getaffinity(0, cpusetsize, cpuset);
}

int pthread_setaffinity_np(pthread_t th, size_t cpusetsize, const cpu_set_t *cpuset) {
    (void)th;
    CPU_ZERO(&pinned);
    memcpy(&pinned, cpuset, cpusetsize < sizeof pinned ? cpusetsize : sizeof pinned);
    return 0;
}
