// The strength of a layer's gap junctions: what a channel would receive if all that its connections
// read were 1, borders included. It asks the connections themselves, so any type will do.
#ifndef HC_LAYERS_SPIKING_GAP_STRENGTH_H
#define HC_LAYERS_SPIKING_GAP_STRENGTH_H

#include "column/interface/layer.h"

enum { HC_GAP_CHANNEL = 3 };

bool hc_is_gap_junction(const hc_conn *conn);

typedef struct {
    hc_layer *layer;
    hc_tensor values;
    hc_history *ones; // to stand in for the history of each input's pre layer
    bool is_measured;
} hc_gap_strength;

bool hc_gap_strength_create(hc_gap_strength *strength, hc_layer *layer);
// Does its work at the first call only. Collective.
void hc_gap_strength_measure(hc_gap_strength *strength);

#endif
