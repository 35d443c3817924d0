#include "base/text.h"
#include "connections/init/init.h"
#include "connections/weighted.h"

// This is reached only without a file, and then a checkpoint must supply the weights.
static bool apply(hc_method *method, hc_object *owner) {
    (void)method;
    const hc_column *column = owner->column;
    bool is_stored = ((hc_weighted_conn *)owner)->is_plastic || !column->checkpoints.lean;
    bool is_supplied =
        (column->resuming && is_stored) ||
        (owner->initialize_from_checkpoint && !hc_is_empty(column->checkpoints.initial_folder));
    return is_supplied || hc_fail_at(owner, "weightInitType",
                                     "weightInitType = \"FileWeight\" needs initWeightsFile");
}

const hc_method_type hc_file_weight = {
    .type = {"FileWeight", HC_INIT_WEIGHTS, "From a PVP or .npy file.", sizeof(hc_weight_init),
             .params = hc_weight_init_params},
    .apply = apply,
};
