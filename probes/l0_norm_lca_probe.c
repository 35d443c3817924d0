#include "probes/norm.h"

static bool follow_target(hc_object *object) {
    hc_norm_probe *self = (hc_norm_probe *)object;
    hc_threshold rule;
    if (!hc_lca_thresholds(object, &rule))
        return false;
    self->floor = rule.threshold;
    self->text.probe.coefficient = (double)rule.threshold * rule.threshold / 2;
    return true;
}

static bool resolve(hc_object *object) {
    return follow_target(object) && hc_norm_resolve(object);
}

const hc_norm_probe_type hc_l0_norm_lca_probe = {
    .probe.type = {"L0NormLCAProbe", HC_PROBE,
                   "An L0NormProbe above its layer's VThresh, with the coefficient VThresh^2 / 2.",
                   sizeof(hc_norm_probe), hc_lca_norm_params, resolve,
                   .allocate = hc_layer_probe_allocate, .restore = follow_target},
    HC_NORM_OPERATIONS,
    .norm = HC_COUNT_ABOVE,
};
