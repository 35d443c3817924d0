// Staging: copies files from a shared file system to the nodes' own disks, reading each only once.
#ifndef HC_IO_STAGE_STAGE_H
#define HC_IO_STAGE_STAGE_H

#include "io/stage/catalogue.h"
#include "io/stage/disks.h"

// Collective. Each node gets the files of a closed catalogue that any of its ranks wants, unless it
// has copies of the same size and time.
bool hc_stage(const hc_disks *disks, hc_catalogue *catalogue);

// From now on, opening a staged file to read it opens this node's copy. The catalogue has absolute
// names, and must last until the redirection ends.
void hc_redirect_reads(const hc_catalogue *catalogue, const char *folder);
void hc_end_redirection(void);

#endif
