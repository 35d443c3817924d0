#include "column/interface/layer.h"

static const hc_param params[] = {
    HC_INCLUDE(hc_layer_shape_params),  HC_INCLUDE(hc_layer_trigger_params),
    HC_INCLUDE(hc_layer_init_params),   HC_INCLUDE(hc_layer_channel_params),
    HC_INCLUDE(hc_layer_output_params), HC_END,
};

const hc_layer_type hc_hyper_layer = {
    .type = {"HyPerLayer", HC_LAYER, "V is the summed input, and the activity is V.",
             sizeof(hc_layer), .params = params},
};
