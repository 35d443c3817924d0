// Delivery of shared weights by strips (kernels/strips.h), which is what drives a large LCA layer.
#ifndef HC_CONNECTIONS_GATHER_STRIP_DELIVERY_H
#define HC_CONNECTIONS_GATHER_STRIP_DELIVERY_H

#include "column/conn.h"

typedef struct {
    bool is_chosen;
    hc_strips plan;
    hc_tensor weights; // a batch element for each arbor
    hc_tensor scratch; // and for each thread
    int64_t version;
} hc_strip_delivery;

// For a connection that would otherwise gather, as it resolves.
void hc_strips_choose(hc_strip_delivery *self, hc_conn *conn);
bool hc_strips_allocate(hc_strip_delivery *self, const hc_conn *conn);
void hc_strips_prepare(hc_strip_delivery *self, const hc_conn *conn);
void hc_strips_deliver(const hc_strip_delivery *self, const hc_conn *conn,
                       const hc_delivery *order);

#endif
