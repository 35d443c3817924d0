// The rank file that `plan` writes for a torus.
#ifndef HC_APP_CAMPAIGN_PLACEMENT_H
#define HC_APP_CAMPAIGN_PLACEMENT_H

#include "mpi/torus.h"

typedef struct {
    const char *torus_text, *box_text; // the sizes as given, such as "8x2x8"
    const char *hosts_file, *rank_file;
    int instances, ranks; // `ranks` is that of one instance; each is 0 if not given
    hc_nodes torus, box;  // the sizes of the network and of one instance's part of it
} hc_placement;

// Reads the sizes, and fills in what is not given. A failure is a mistake in the command line.
bool hc_complete_placement(hc_placement *placement);
// Writes the rank file of a completed placement: the node of each rank, one to a line.
bool hc_write_placement(const hc_placement *placement);

#endif
