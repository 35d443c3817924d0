// Hebb's rule for the patches of single neurons.
//
// Ranks that hold the same patch, as neighbours or across the batch, each work out all of its
// change. They exchange activities, which are far smaller than weights, and their copies stay equal
// to the last bit.
#ifndef HC_CONNECTIONS_PATCHES_PAIRS_H
#define HC_CONNECTIONS_PATCHES_PAIRS_H

#include "column/interface/conn.h"

// The activities of the whole batch that the held patches join, if a rank's own are not all.
typedef struct {
    hc_tensor pre, post;
    hc_halo_plan *post_halo;
} hc_pairs;

bool hc_pairs_allocate(hc_pairs *pairs, const hc_conn *conn);
// Adds rate * pre * post, of this connection's layers, to an arbor of weights like its own.
// Collective.
void hc_pairs_imprint(hc_pairs *pairs, const hc_conn *conn, int delay, float rate, float *arbor);

#endif
