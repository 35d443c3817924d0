// Gather onto a layer with so few features that most of a vector would be empty. A few neighbouring
// pixels count as one, whose wider window holds zeros where a pixel does not reach. The zeros
// change no sum, but an infinite input makes NaN of all those pixels.
#ifndef HC_CONNECTIONS_GATHER_NARROW_DELIVERY_H
#define HC_CONNECTIONS_GATHER_NARROW_DELIVERY_H

#include "column/conn.h"

typedef struct {
    int pixels; // that count as one; this delivery is of use if they are several
    hc_geometry window;
    hc_tensor weights; // packed, an array for each arbor
    int64_t version;
} hc_narrow_delivery;

// For a connection that gathers.
bool hc_narrow_allocate(hc_narrow_delivery *self, const hc_conn *conn);
void hc_narrow_prepare(hc_narrow_delivery *self, const hc_conn *conn);
void hc_narrow_deliver(const hc_narrow_delivery *self, const hc_conn *conn,
                       const hc_delivery *order);

#endif
