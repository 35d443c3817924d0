#include "column/interface/layer.h"

static const hc_param params[] = {
    HC_INCLUDE(hc_layer_shape_params),
    HC_INCLUDE(hc_layer_init_and_tail_params),
    HC_END,
};

static bool resolve(hc_object *object) {
    ((hc_layer *)object)->period = 0;
    return true;
}

const hc_layer_type hc_constant_layer = {
    .type = {"ConstantLayer", HC_LAYER, "Keeps its initial V as its activity, whatever its input.",
             sizeof(hc_layer), params, .resolve = resolve},
};
