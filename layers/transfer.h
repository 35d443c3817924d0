// The transfer function from potential to activity, given by thresholds or by vertices.
#ifndef HC_LAYERS_TRANSFER_H
#define HC_LAYERS_TRANSFER_H

#include "column/interface/layer.h"

// A type that has a transfer function starts with this.
typedef struct {
    hc_layer layer;
    hc_threshold given; // as in the params file
    hc_array vertices_v, vertices_a;
    float slope_below, slope_above;
    hc_segment *segments;
} hc_transfer_layer;

// The function's own parameters; and those with all that a layer reads up to its InitVType.
extern const hc_param hc_transfer_params[], hc_transfer_layer_params[];

// A negative width stands for a ramp that ends at the threshold, and so starts lower.
static inline hc_threshold hc_with_rising_ramp(hc_threshold rule) {
    rule.threshold += fminf(0, rule.width);
    rule.width = fabsf(rule.width);
    return rule;
}

// The thresholds as they were given, or NULL if the layer's activity is no such function of V.
const hc_threshold *hc_threshold_of(const hc_layer *layer);
// The same as the kernel takes them.
hc_threshold hc_transfer_rule(const hc_layer *layer);

bool hc_transfer_resolve(hc_object *object);
void hc_transfer_activate(const hc_layer *layer, const hc_row *row);

#endif
