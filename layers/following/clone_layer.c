#include "column/interface/layer.h"

static const hc_param params[] = {
    HC_INCLUDE(hc_layer_head_params),
    HC_INCLUDE(hc_follower_tail_params),
    HC_END,
};

const hc_layer_type hc_clone_layer = {
    .type = {"CloneVLayer", HC_LAYER, "Shows another layer's V as its activity.", sizeof(hc_layer),
             .params = params},
    .borrows_potential = true,
};
