#include "base/host.h"

#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>

// INT64_MAX if there is no such file, or if it says "max".
static int64_t limit_in(const char *path) {
    char line[32] = "";
    FILE *file = fopen(path, "re");
    int64_t bytes = file && fgets(line, sizeof line, file) ? strtoll(line, NULL, 10) : 0;
    if (file)
        fclose(file);
    return bytes > 0 ? bytes : INT64_MAX;
}

int64_t hc_host_memory(void) {
    long pages = sysconf(_SC_PHYS_PAGES);
    return hc_min64(pages > 0 ? hc_product(pages, sysconf(_SC_PAGESIZE)) : INT64_MAX,
                    hc_min64(limit_in("/sys/fs/cgroup/memory.max"),
                             limit_in("/sys/fs/cgroup/memory/memory.limit_in_bytes")));
}
