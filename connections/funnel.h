// Delivery through weights from a layer on the grid to a broadcast layer: a product of matrices
// whose depth is divided among the ranks of a slice. Each block of the pre layer gives one term of
// a block sum (mpi/block_sum.h), so the result has the same bytes on every layout.
#ifndef HC_CONNECTIONS_FUNNEL_H
#define HC_CONNECTIONS_FUNNEL_H

#include "column/interface/conn.h"

typedef struct hc_funnel hc_funnel;

static inline bool hc_is_funnel(const hc_conn *conn) {
    return conn->post->domain.replicated && !conn->pre->domain.replicated;
}

// NULL if it fails.
hc_funnel *hc_funnel_create(const hc_conn *conn);
// Writes what all arbors deliver, for each of the slice's batch elements. Collective.
void hc_funnel_deliver(hc_funnel *self, float *result);

#endif
