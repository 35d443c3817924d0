// Places instances on a torus network: each on a box of its own, whose nodes form a ring.
#ifndef HC_MPI_TORUS_H
#define HC_MPI_TORUS_H

#include "base/common.h"

enum { HC_TORUS_AXES = 3 };

// A node's coordinates, or a size in nodes.
typedef struct {
    int at[HC_TORUS_AXES];
} hc_nodes;

static inline int hc_node_count(hc_nodes size) {
    return size.at[0] * size.at[1] * size.at[2];
}

// How many boxes fit along each axis.
hc_nodes hc_boxes_in(hc_nodes torus, hc_nodes box);
// The node at a position in an instance's ring. Each is a neighbour of the next, and the last of
// the first, if the box has such a ring: one with an even number of nodes that is no mere line has.
hc_nodes hc_ring_node(hc_nodes torus, hc_nodes box, int instance, int position);
// The most links between two nodes that follow each other in the ring.
int hc_longest_hop(hc_nodes torus, hc_nodes box);

#endif
