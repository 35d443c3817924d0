// Readers keep the names that the params give, so staging changes no output, and files that other
// runs have left on a node's disk are never seen.
#include "io/stage/stage.h"

#include <fcntl.h>

static struct {
    const hc_catalogue *catalogue;
    hc_path folder;
    int (*open)(const char *path, int flags);
} redirection;

static int open_copy(const char *path, int flags) {
    const hc_staged_file *file =
        flags == O_RDONLY ? hc_catalogue_find(redirection.catalogue, hc_absolute(path).text) : NULL;
    if (!file || !file->is_wanted)
        return redirection.open(path, flags);
    // A site may clean its nodes' disks during a long run.
    int descriptor =
        redirection.open(hc_staged_path(redirection.folder.text, file->name).text, flags);
    return descriptor >= 0 ? descriptor : redirection.open(path, flags);
}

void hc_redirect_reads(const hc_catalogue *catalogue, const char *folder) {
    redirection.catalogue = catalogue;
    redirection.folder = hc_path_format("%s", folder);
    redirection.open = hc_system.open;
    hc_system.open = open_copy;
}

void hc_end_redirection(void) {
    if (redirection.open)
        hc_system.open = redirection.open;
    redirection.open = NULL;
}
