#include "probes/norm.h"

static bool follow_target(hc_object *object) {
    hc_probe *probe = (hc_probe *)object;
    const hc_binding *lambda = hc_find_binding(&probe->target->object, "lambda");
    hc_threshold rule;
    if (!lambda && !hc_lca_thresholds(object, &rule))
        return false;
    probe->coefficient = lambda ? hc_bound_number(lambda) : rule.threshold;
    return true;
}

static bool resolve(hc_object *object) {
    return follow_target(object) && hc_norm_resolve(object);
}

const hc_norm_probe_type hc_l1_norm_lca_probe = {
    .probe.type = {"L1NormLCAProbe", HC_PROBE,
                   "An L1NormProbe whose coefficient is its layer's VThresh or lambda.",
                   sizeof(hc_norm_probe), hc_lca_norm_params, resolve,
                   .allocate = hc_layer_probe_allocate, .restore = follow_target},
    HC_NORM_OPERATIONS,
    .norm = HC_SUM_OF_MAGNITUDES,
};
