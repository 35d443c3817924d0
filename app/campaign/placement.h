// The rank file that `plan` writes for a torus.
#ifndef HC_APP_CAMPAIGN_PLACEMENT_H
#define HC_APP_CAMPAIGN_PLACEMENT_H

#include "mpi/torus.h"

typedef struct {
    const char *torus_text, *box_text, *hosts_file, *rank_file;
    int instances, ranks; // the latter of one instance; 0 if not given
    hc_nodes torus, box;
} hc_placement;

// Reads the sizes, and fills in what is not given. A failure is a mistake in the command line.
bool hc_complete_placement(hc_placement *placement);
bool hc_write_placement(const hc_placement *placement);

#endif
