#include "connections/init/patches.h"

static void fill(const hc_method *method, const hc_patch *patch) {
    (void)method;
    hc_fill(patch->values, patch->size, (float)patch->owner.kernel);
}

const hc_patch_init_type hc_smart_weight = {
    .method.type = {"SmartWeight", HC_INIT_WEIGHTS, "Every entry is the number of its kernel.",
                    sizeof(hc_weight_init), .params = hc_weight_init_params},
    HC_COMPUTED_BY(fill),
};
