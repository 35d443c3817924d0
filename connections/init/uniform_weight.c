#include "connections/init/patches.h"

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

static void fill(const hc_method *method, const hc_patch *patch) {
    const uniform_weight *self = (const uniform_weight *)method;
    int step = self->same_features_only ? patch->shape.nf : 1;
    for (int64_t i = patch->owner.kernel % step; i < patch->size; i += step)
        patch->values[i] = self->value;
}

const hc_patch_init_type hc_uniform_weight = {
    .method.type = {"UniformWeight", HC_INIT_WEIGHTS, "One value everywhere.",
                    sizeof(uniform_weight), .params = params},
    HC_COMPUTED_BY(fill),
};
