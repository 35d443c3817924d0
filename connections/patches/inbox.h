// Deliveries that are summed for the whole subdomain and batch before the post layer updates: by a
// plan that is not tiled, through the patches of single neurons, and by stochastic release.
#ifndef HC_CONNECTIONS_PATCHES_INBOX_H
#define HC_CONNECTIONS_PATCHES_INBOX_H

#include "column/interface/conn.h"
#include "column/interface/generators.h"

typedef struct {
    const hc_conn *conn;
    hc_tensor sums; // shaped like the post subdomain
    double *totals; // over the ranks, for a broadcast post layer
    hc_generators generators;
} hc_inbox;

bool hc_inbox_allocate(hc_inbox *inbox, const hc_conn *conn);
// Adds the sums to the rows of an order.
void hc_inbox_deliver(const hc_inbox *inbox, const hc_delivery *order);

// Each of these sets the sums, over all arbors.
void hc_spread_patches(hc_inbox *inbox);
void hc_release_from_pre(hc_inbox *inbox);
void hc_release_from_post(hc_inbox *inbox);

void hc_inbox_clear(hc_inbox *inbox);
// Adds up the sums that the ranks of a slice have for a broadcast layer. Collective.
void hc_inbox_combine(hc_inbox *inbox);

#endif
