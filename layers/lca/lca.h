// What the sparse-coding layers share: a time constant, and a step for each batch element.
#ifndef HC_LAYERS_LCA_LCA_H
#define HC_LAYERS_LCA_LCA_H

#include "layers/transfer.h"

typedef struct {
    hc_transfer_layer base;
    double tau;
    bool self_interact;
    hc_probe *time_scales;
} hc_lca_base;

// All that HyPerLCALayer reads before its channels; and the two parts that ISTALayer reads too.
extern const hc_param hc_lca_params[], hc_lca_tau_params[], hc_lca_probe_params[];

bool hc_lca_resolve(hc_object *object);
bool hc_lca_allocate(hc_object *object);
// The length of this step for the row's batch element, in time constants.
double hc_lca_rate(const hc_layer *layer, const hc_row *row);

#endif
