#include "layers/transfer.h"

static const hc_param params[] = {
    HC_INCLUDE(hc_transfer_layer_params),
    HC_INCLUDE(hc_layer_tail_params),
    HC_END,
};

const hc_layer_type hc_ann_layer = {
    .type = {"ANNLayer", HC_LAYER, "V is the summed input, and the activity a function of V.",
             sizeof(hc_transfer_layer), params, .resolve = hc_transfer_resolve},
    .activate = hc_transfer_activate,
};
