#include "column/interface/layer.h"

static const hc_param params[] = {
    HC_INCLUDE(hc_layer_head_params),
    HC_INCLUDE(hc_layer_init_and_tail_params),
    HC_END,
};

const hc_layer_type hc_hyper_layer = {
    .type = {"HyPerLayer", HC_LAYER, "V is the summed input, and the activity is V.",
             sizeof(hc_layer), .params = params},
};
