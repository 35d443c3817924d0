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

static bool apply_ident(hc_method *method, hc_object *owner) {
    return hc_compute_patches(method, owner, fill_by_kernel);
}

static bool apply(hc_method *method, hc_object *owner) {
    return hc_compute_patches(method, owner, fill_by_kernel);
}

static bool apply_with_delays(hc_method *method, hc_object *owner) {
    return hc_compute_patches(method, owner, fill_by_arbor);
}

const hc_method_type hc_one_to_one_weights = {
    .type = {"OneToOneWeights", HC_INIT_WEIGHTS,
             "Kernel k reaches only feature k, at the centre of its patch.", sizeof(one_to_one),
             .params = params},
    .apply = apply,
};

const hc_method_type hc_ident_weight = {
    .type = {"IdentWeight", HC_INIT_WEIGHTS, "OneToOneWeights with the value 1.",
             sizeof(one_to_one), .params = ident_params},
    .apply = apply_ident,
};

const hc_method_type hc_one_to_one_weights_with_delays = {
    .type = {"OneToOneWeightsWithDelays", HC_INIT_WEIGHTS,
             "Of n arbors, arbor a of kernel k reaches only feature n k + a, at the centre.",
             sizeof(one_to_one), .params = params},
    .apply = apply_with_delays,
};
