#include "probes/norm.h"

static const hc_param params[] = {
    HC_INCLUDE(hc_norm_params),
    HC_INCLUDE(hc_energy_name_params),
    HC_END,
};

static bool resolve(hc_object *object) {
    hc_probe *probe = (hc_probe *)object;
    const hc_layer *target = probe->target;
    if (!target->threshold)
        return hc_fail_at(object, "targetLayer",
                          "targetLayer = \"%s\" needs a transfer function that is set by VThresh",
                          target->object.name);
    probe->coefficient = target->threshold->threshold;
    return hc_norm_resolve(object, HC_SUM_OF_MAGNITUDES);
}

const hc_probe_type hc_l1_norm_lca_probe = {
    .type = {"L1NormLCAProbe", HC_PROBE, "An L1NormProbe whose coefficient is its layer's VThresh.",
             sizeof(hc_norm_probe), params, resolve, .allocate = hc_norm_allocate},
    HC_NORM_OPERATIONS,
};
