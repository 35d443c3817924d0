#include "column/interface/layer.h"

static const hc_param params[] = {
    HC_INCLUDE(hc_layer_shape_params),
    HC_INCLUDE(hc_layer_trigger_params),
    HC_INCLUDE(hc_layer_output_params),
    HC_INCLUDE(hc_layer_original_params),
    HC_END,
};

const hc_layer_type hc_clone_layer = {
    .type = {"CloneVLayer", HC_LAYER, "Shows another layer's V as its activity.", sizeof(hc_layer),
             .params = params},
    .borrows_potential = true,
};
