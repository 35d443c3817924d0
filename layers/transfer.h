// The transfer function from potential to activity, given by thresholds or by vertices.
#ifndef HC_LAYERS_TRANSFER_H
#define HC_LAYERS_TRANSFER_H

#include "column/interface/layer.h"

// A type that has a transfer function starts with this.
typedef struct {
    hc_layer layer;
    hc_threshold given, rule;
    hc_array vertices_v, vertices_a;
    float slope_below, slope_above;
    hc_segment *segments;
} hc_transfer_layer;

// The function's own parameters; and those with all that a layer reads up to its InitVType.
extern const hc_param hc_transfer_params[], hc_transfer_layer_params[];

bool hc_transfer_resolve(hc_object *object);
void hc_transfer_activate(const hc_layer *layer, const hc_row *row);

#endif
