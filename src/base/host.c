// The kernel's files are read with stdio and not through base/file.h: most of those that are tried
// do not exist, which is no error, and every rank reads its own.
#include "base/host.h"

#include "base/path.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define CGROUP_ROOT "/sys/fs/cgroup"

// A kind of limit, and the files in a cgroup's folder that state it.
typedef struct {
    const char *controller, *v2_file, *v1_file;
    const char *v1_period_file; // of a quota; v2 gives the period after the quota in one file
} resource;

// Reads "AMOUNT" or "AMOUNT PERIOD". For no limit, v2 writes "max" and v1 -1 or a huge number.
static hc_host_limit read_limit(const char *folder, const char *name) {
    hc_host_limit limit = {INFINITY};
    FILE *file = fopen(hc_path_join(folder, name).text, "re");
    if (!file)
        return limit;
    char line[64], *rest;
    struct stat status;
    if (fgets(line, sizeof line, file) && fstat(fileno(file), &status) == 0) {
        double amount = strtod(line, &rest), period = strtod(rest, NULL);
        if (amount > 0)
            limit = (hc_host_limit){period > 0 ? amount / period : amount,
                                    (int)(status.st_ino % INT_MAX)};
    }
    fclose(file);
    return limit;
}

static hc_host_limit tighter(hc_host_limit a, hc_host_limit b) {
    return b.amount <= a.amount ? b : a;
}

static hc_host_limit limit_of_cgroup(const resource *kind, const char *folder) {
    hc_host_limit v1 = read_limit(folder, kind->v1_file);
    if (kind->v1_period_file && isfinite(v1.amount))
        v1.amount /= read_limit(folder, kind->v1_period_file).amount;
    return tighter(v1, read_limit(folder, kind->v2_file));
}

// Walks from a cgroup up to the root of its hierarchy. In a container the cgroup's own folder may
// be missing, since it is mounted as the root.
static hc_host_limit limit_of_ancestry(const resource *kind, const char *hierarchy,
                                       const char *cgroup) {
    hc_path folder = hc_path_format(CGROUP_ROOT "/%s%s", hierarchy, cgroup);
    char *below_root = folder.text + strlen(folder.text) - strlen(cgroup);
    hc_host_limit limit = limit_of_cgroup(kind, folder.text);
    for (char *slash; (slash = strrchr(below_root, '/'));) {
        *slash = '\0';
        limit = tighter(limit, limit_of_cgroup(kind, folder.text));
    }
    return limit;
}

static bool lists(const char *controllers, const char *controller) {
    return strstr(hc_path_format(",%s,", controllers).text,
                  hc_path_format(",%s,", controller).text);
}

// A line of /proc/self/cgroup is "NUMBER:CONTROLLERS:PATH", with no controllers for v2. A hierarchy
// of v1 is mounted under the name of one controller, or of all that it has.
static hc_host_limit cgroup_limit(const resource *kind) {
    hc_host_limit limit =
        tighter(limit_of_ancestry(kind, "", ""), limit_of_ancestry(kind, kind->controller, ""));
    FILE *file = fopen("/proc/self/cgroup", "re");
    char line[HC_PATH_SIZE - sizeof CGROUP_ROOT - 16];
    while (file && fgets(line, sizeof line, file)) {
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":"), *cgroup = strsep(&rest, "\n");
        if (!cgroup || (controllers[0] != '\0' && !lists(controllers, kind->controller)))
            continue;
        limit = tighter(limit, limit_of_ancestry(kind, controllers, cgroup));
        if (strchr(controllers, ','))
            limit = tighter(limit, limit_of_ancestry(kind, kind->controller, cgroup));
    }
    if (file)
        fclose(file);
    return limit;
}

hc_host_limit hc_physical_memory(void) {
    return (hc_host_limit){(double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE)};
}

hc_host_limit hc_cgroup_memory(void) {
    return cgroup_limit(&(resource){"memory", "memory.max", "memory.limit_in_bytes"});
}

hc_host_limit hc_cgroup_cores(void) {
    return cgroup_limit(&(resource){"cpu", "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"});
}
