// Hebb's rule for shared weights: sums of pre * post over the layers, the batch and all ranks. They
// are block sums (mpi/block_sum.h) over the post layer, and so the same on every layout.
#ifndef HC_CONNECTIONS_CORRELATION_H
#define HC_CONNECTIONS_CORRELATION_H

#include "column/interface/conn.h"
#include "connections/plans.h"
#include "mpi/block_sum.h"

typedef struct {
    const hc_weights *weights;
    hc_conv_plan *plan;
    hc_block_sum_shape shape;
    hc_block_sum *products;
    hc_list sources; // the connections whose layers form pairs, each with its views

    // Where each sum is divided by the number of its pairs that have an active pre neuron. That is
    // one number for all post features of a patch's pixel.
    hc_block_sum *pairs;
    float *counts;
    hc_tensor ones; // stands in for the post layer when pairs are counted
} hc_correlation;

// `sources` are connections whose layers are shaped alike. The first has the weights.
bool hc_correlation_allocate(hc_correlation *self, hc_list sources, bool averages);
// Writes rate * the sums to an arbor, with the pre layers as they were `delay` steps ago.
// Collective.
void hc_correlate(const hc_correlation *self, int delay, float rate, float *change);

#endif
