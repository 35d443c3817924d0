// The backward pass of a Conv3DConn, which visits only the winners of its max-pool.
#ifndef HC_CONNECTIONS_TRAINABLE_CONVOLUTION_GRADIENT_H
#define HC_CONNECTIONS_TRAINABLE_CONVOLUTION_GRADIENT_H

#include "connections/trainable/convolution.h"

typedef struct {
    const hc_convolution *forward;
    // The sum for the weights is cut into chunks by the shape alone, and they are added in order.
    int chunks;
    hc_tensor partial_sums; // a batch element for each chunk but the first: weights, then bias
} hc_convolution_gradient;

bool hc_convolution_gradient_allocate(hc_convolution_gradient *self, const hc_convolution *forward);
void hc_convolution_backpropagate(hc_convolution_gradient *self, const hc_backward *job);

#endif
