// Unpooling after a maximum: each pre neuron sends its value to the post neuron that its index
// names. Of several, the largest in magnitude arrives, and the first among equals.
//
// An index from a pooling names its own feature in its own window, so a post row need only look at
// the few pre rows that reach it. An index layer's initial V may name any neuron on any rank, and
// all ranks send to a broadcast layer; those go the long way, through reductions over the ranks.
#ifndef HC_CONNECTIONS_POOLING_UNPOOL_H
#define HC_CONNECTIONS_POOLING_UNPOOL_H

#include "connections/pooling/windows.h"

typedef struct {
    hc_pooling sums; // serves in place of the rest, after a sum or an average
    const hc_conn *conn;
    const hc_pooling *original; // NULL unless it takes maxima

    hc_tensor bordered; // the indices with the neighbours', where windows overlap
    hc_halo_plan *halo_plan;
    hc_tensor arrivals; // a row for each thread

    bool goes_long_way;
    int64_t *offers;   // for each neuron of a post subdomain
    hc_tensor arrived; // the values of the best offers to this rank
} hc_unpooling;

// Floats hold every index below this.
enum { HC_EXACT_INDICES = 1 << 24 };

// `conn` and `original` must be set.
bool hc_unpooling_allocate(hc_unpooling *self);
// The operations of the connection's type.
void hc_unpooling_prepare(hc_conn *conn);
void hc_unpooling_deliver(const hc_conn *conn, const hc_delivery *order);

// Whether any index of this rank is not one that a pooling could have given.
bool hc_unpooling_has_strays(const hc_unpooling *self);
// Sets `arrived`. Collective.
void hc_unpool_long_way(hc_unpooling *self);

#endif
