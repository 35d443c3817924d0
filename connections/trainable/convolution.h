// The forward pass of a Conv3DConn: convolution, bias and max-pool in one. The unpooled output
// never exists: only each maximum and its place are kept.
#ifndef HC_CONNECTIONS_TRAINABLE_CONVOLUTION_H
#define HC_CONNECTIONS_TRAINABLE_CONVOLUTION_H

#include "connections/trainable/trainable.h"

typedef struct hc_convolution hc_convolution;

typedef struct {
    // Sizes `arranged`, and says how many floats of scratch a thread needs.
    bool (*allocate)(hc_convolution *self, int64_t *scratch);
    void (*arrange_weights)(hc_convolution *self);
    void (*prepare)(hc_convolution *self); // may be NULL
    void (*deliver)(const hc_convolution *self, const hc_delivery *order);
} hc_convolution_method;

struct hc_convolution {
    int pool;
    uint8_t *winners; // for each post neuron of the subdomain

    const hc_conn *conn;
    const hc_convolution_method *method;
    hc_weight_form arranged; // as the method reads them
    hc_tensor scratch;       // an array for each thread
    // Of a method that computes all of it before delivery: the post layer's potential, or its own.
    hc_tensor *output, own_output;
};

extern const hc_convolution_method hc_direct_convolution, hc_winograd_convolution;

// `pool` must be set. The connection's weights have the geometry of its window.
bool hc_convolution_allocate(hc_convolution *self, const hc_conn *conn);
void hc_convolution_prepare(hc_convolution *self);

static inline const float *hc_convolution_bias(const hc_convolution *self) {
    return hc_weights_read(&((const hc_trainable *)self->conn)->bias.values, 0);
}

#endif
