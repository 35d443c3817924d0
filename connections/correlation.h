// Hebb's rule for shared weights: sums of pre * post over the layers, the batch and all ranks.
#ifndef HC_CONNECTIONS_CORRELATION_H
#define HC_CONNECTIONS_CORRELATION_H

#include "column/interface/conn.h"

typedef struct {
    const hc_weights *weights;
    bool averages; // each sum is divided by the number of pairs with an active pre neuron
    // The kernels and entries that this rank has pairs for, and their geometry within its
    // subdomains. Only with a broadcast layer are they fewer than all.
    hc_box held, part;
    hc_geometry geometry;
    hc_tensor scratch, ones;
    double *totals;
} hc_correlation;

bool hc_correlation_allocate(hc_correlation *self, const hc_conn *conn, bool averages);
// Adds the pairs of a connection's layers, with the pre layer as it was `delay` steps ago.
void hc_correlation_add(hc_correlation *self, const hc_conn *conn, int delay);
// Writes rate * the sums to an arbor, and starts afresh. Collective.
void hc_correlation_take(hc_correlation *self, float rate, float *change);

#endif
