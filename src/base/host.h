// The machine that this process runs on, and how much of it the process may use. Batch systems,
// systemd and containers set such limits in a cgroup (v1 or v2), or in any of its ancestors.
#ifndef HC_BASE_HOST_H
#define HC_BASE_HOST_H

#include <stdint.h>
#include <unistd.h>

typedef struct {
    char text[256];
} hc_host_text;

static inline hc_host_text hc_host_name(void) {
    hc_host_text name = {""};
    gethostname(name.text, sizeof name.text - 1);
    return name;
}

typedef struct {
    double amount; // infinite if there is no limit
    int group;     // equal in those processes of a node that share the amount; never negative
} hc_host_limit;

// The machine's memory, in bytes.
hc_host_limit hc_physical_memory(void);
// The tightest memory limit of this process's cgroups, in bytes.
hc_host_limit hc_cgroup_memory(void);
// The tightest CPU quota of this process's cgroups, in cores.
hc_host_limit hc_cgroup_cores(void);

#endif
