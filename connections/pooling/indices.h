// Extended indices, which number the neurons of a whole layer with its halo, and the layer that
// holds those of a pooling's maxima.
#ifndef HC_CONNECTIONS_POOLING_INDICES_H
#define HC_CONNECTIONS_POOLING_INDICES_H

#include "column/interface/conn.h"

enum { HC_NO_INDEX = -1 };

// The index of feature 0 at a position in this rank's subdomain.
static inline int64_t hc_index_at(const hc_layer *layer, hc_point at) {
    hc_box extended = hc_extended_layer(layer);
    extended.origin = hc_point_minus(extended.origin, layer->subdomain.origin);
    return hc_first_patch(extended, at);
}

// The position, relative to this rank's subdomain, of the neuron with an index.
static inline hc_point hc_index_point(const hc_layer *layer, int64_t index) {
    hc_shape extended = hc_shape_with_halo(layer->domain.shape, layer->halo);
    hc_point at = hc_point_at(extended, index / extended.nf);
    for (int a = 0; a < HC_AXES; a++)
        at.at[a] -= layer->subdomain.origin.at[a] + layer->halo.at[a];
    return at;
}

typedef struct {
    hc_layer base;
    const hc_layer *pooled; // the post layer of the pooling that fills it
    bool has_argmax;        // that pooling is a maximum
    hc_tensor latest;       // the indices of the latest pooling
} hc_index_layer;

extern const hc_layer_type hc_pooling_index_layer;

#endif
