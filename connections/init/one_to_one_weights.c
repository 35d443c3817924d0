// OneToOneWeights, IdentWeight and OneToOneWeightsWithDelays: one entry at each patch's centre.
#include "connections/init/patches.h"

typedef struct {
    hc_weight_init init;
    float value;
} one_to_one;

static const hc_param params[] = {
    HC_INCLUDE(hc_weight_init_params),
    {"weightInit", HC_FIELD(one_to_one, value), .number = 1, .help = "the value"},
    HC_END,
};

static const hc_param ident_params[] = {
    HC_INCLUDE(hc_weight_init_params),
    {"weightInit", HC_FIELD(one_to_one, value), .number = 1, .flags = HC_FIXED,
     .help = "OneToOneWeights takes other values"},
    HC_END,
};

static void set_centre(const hc_method *method, const hc_patch *patch, int64_t feature) {
    hc_shape shape = patch->shape;
    hc_point centre = {.z = shape.nz / 2, .y = shape.ny / 2, .x = shape.nx / 2};
    if (feature < shape.nf)
        patch->values[hc_first_patch((hc_box){.shape = shape}, centre) + feature] =
            ((const one_to_one *)method)->value;
}

static void fill_by_kernel(const hc_method *method, const hc_patch *patch) {
    set_centre(method, patch, patch->owner.kernel);
}

static void fill_by_arbor(const hc_method *method, const hc_patch *patch) {
    set_centre(method, patch, patch->conn->arbors * patch->owner.kernel + patch->arbor);
}

const hc_patch_init_type hc_one_to_one_weights = {
    .method.type = {"OneToOneWeights", HC_INIT_WEIGHTS,
                    "Kernel k reaches only feature k, at the centre of its patch.",
                    sizeof(one_to_one), .params = params},
    HC_COMPUTED_BY(fill_by_kernel),
};

const hc_patch_init_type hc_ident_weight = {
    .method.type = {"IdentWeight", HC_INIT_WEIGHTS, "OneToOneWeights with the value 1.",
                    sizeof(one_to_one), .params = ident_params},
    HC_COMPUTED_BY(fill_by_kernel),
};

const hc_patch_init_type hc_one_to_one_weights_with_delays = {
    .method.type = {"OneToOneWeightsWithDelays", HC_INIT_WEIGHTS,
                    "Of n arbors, arbor a of kernel k reaches only feature n k + a, at the centre.",
                    sizeof(one_to_one), .params = params},
    HC_COMPUTED_BY(fill_by_arbor),
};
