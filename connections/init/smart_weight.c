#include "connections/init/patches.h"

static void fill(const hc_method *method, const hc_patch *patch) {
    (void)method;
    hc_fill(patch->values, patch->size, (float)patch->owner.kernel);
}

static bool apply(hc_method *method, hc_object *owner) {
    return hc_compute_patches(method, owner, fill);
}

const hc_method_type hc_smart_weight = {
    .type = {"SmartWeight", HC_INIT_WEIGHTS, "Every entry is the number of its kernel.",
             sizeof(hc_weight_init), .params = hc_weight_init_params},
    .apply = apply,
};
