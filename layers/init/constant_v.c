// ConstantV, and ZeroV, which is that with the value fixed.
#include "column/interface/layer.h"

typedef struct {
    hc_method method;
    float value;
} constant_v;

static const hc_param constant_params[] = {
    {"valueV", HC_FIELD(constant_v, value), .number = -70, .help = "the value"},
    HC_END,
};

static const hc_param zero_params[] = {
    {"valueV", HC_FIELD(constant_v, value), .flags = HC_FIXED,
     .help = "ConstantV takes other values"},
    HC_END,
};

static bool apply(hc_method *method, hc_object *owner) {
    hc_tensor *potential = &((hc_layer *)owner)->potential;
    float value = ((constant_v *)method)->value;
    // Zeros are there already, on pages that are best left for the threads to touch first.
    if (value != 0)
        hc_fill(hc_tensor_write(potential), hc_shape_size(potential->shape), value);
    return true;
}

const hc_method_type hc_constant_v = {
    .type = {"ConstantV", HC_INIT_V, "One value everywhere.", sizeof(constant_v),
             .params = constant_params},
    .apply = apply,
};

const hc_method_type hc_zero_v = {
    .type = {"ZeroV", HC_INIT_V, "Zero everywhere.", sizeof(constant_v), .params = zero_params},
    .apply = apply,
};
