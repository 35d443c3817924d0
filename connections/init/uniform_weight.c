#include "connections/init/init.h"

typedef struct {
    hc_weight_init init;
    float value;
    bool same_features_only;
} uniform_weight;

static const hc_param params[] = {
    HC_INCLUDE(hc_weight_init_params),
    {"weightInit", HC_FIELD(uniform_weight, value), .help = "the value"},
    {"connectOnlySameFeatures", HC_FIELD(uniform_weight, same_features_only),
     .help = "weights between different features are 0"},
    HC_END,
};

static bool apply(hc_method *method, hc_object *owner) {
    const uniform_weight *self = (uniform_weight *)method;
    hc_weights *weights = ((hc_conn *)owner)->weights;
    int features = weights->geometry.post_features;
    float *value = hc_weights_write(weights, 0);
    for (int arbor = 0; arbor < weights->arbors; arbor++)
        for (int64_t kernel = 0; kernel < weights->kernels; kernel++)
            for (int64_t i = 0; i < weights->patch_size; i++)
                *value++ =
                    self->same_features_only && i % features != kernel % features ? 0 : self->value;
    return true;
}

const hc_method_type hc_uniform_weight = {
    .type = {"UniformWeight", HC_INIT_WEIGHTS, "One value everywhere.", sizeof(uniform_weight),
             .params = params},
    .apply = apply,
};
