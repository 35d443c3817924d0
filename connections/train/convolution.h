// The forward pass of a Conv3DConn: convolution and max-pool in one. A thread convolves a few rows
// at a time, so the unpooled output never exists: only each maximum and its place are kept.
#ifndef HC_CONNECTIONS_TRAIN_CONVOLUTION_H
#define HC_CONNECTIONS_TRAIN_CONVOLUTION_H

#include "column/conn.h"

typedef struct {
    int pool;
    uint8_t *winners; // for each post neuron of the tile

    const hc_conn *conn;
    bool by_winograd;
    hc_tensor packed, transformed;
    int64_t packed_version;
    int rows_at_once;   // pooled ones
    hc_tensor *scratch; // one for each thread
} hc_convolution;

// `pool` must be set. The connection's weights have the geometry of its window.
bool hc_convolution_allocate(hc_convolution *self, const hc_conn *conn);
// Packs the weights if they have changed.
void hc_convolution_prepare(hc_convolution *self);
void hc_convolution_deliver(const hc_convolution *self, const hc_delivery *order);

#endif
