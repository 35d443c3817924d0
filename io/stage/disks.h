// The nodes' own disks. The first rank of each node works on its disk for all of them.
#ifndef HC_IO_STAGE_DISKS_H
#define HC_IO_STAGE_DISKS_H

#include "base/path.h"
#include "mpi/comm.h"

typedef struct {
    hc_comm world, node;
    hc_comm leaders; // the first rank of each node; of size 0 on the others
    int index, count;
    hc_path folder;
} hc_disks;

// Collective. In the folder's name, %n stands for the node's number. HYPERCOL_RANKS_PER_NODE makes
// so many ranks in a row count as a node. Free the result even if this fails.
bool hc_find_disks(hc_comm world, const char *folder, hc_disks *disks);
void hc_disks_free(hc_disks *disks);

#endif
