// Hebb's rule for shared weights: sums of pre * post over the layers, the batch and all ranks.
#ifndef HC_CONNECTIONS_CORRELATION_H
#define HC_CONNECTIONS_CORRELATION_H

#include "column/interface/conn.h"
#include "connections/plans.h"

typedef struct {
    const hc_weights *weights;
    bool averages; // each sum is divided by the number of pairs with an active pre neuron
    hc_conv_plan *plan;
    hc_tensor ones; // stands in for the post layer when pairs are counted
    double *totals;
} hc_correlation;

bool hc_correlation_allocate(hc_correlation *self, const hc_conn *conn, bool averages);
// Adds the pairs of a connection's layers, with the pre layer as it was `delay` steps ago.
void hc_correlation_add(hc_correlation *self, const hc_conn *conn, int delay);
// Writes rate * the sums to an arbor, and starts afresh. Collective.
void hc_correlation_take(hc_correlation *self, float rate, float *change);

#endif
