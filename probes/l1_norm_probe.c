#include "probes/norm.h"

static const hc_param params[] = {
    HC_INCLUDE(hc_norm_params),
    HC_INCLUDE(hc_energy_term_params),
    HC_END,
};

static bool resolve(hc_object *object) {
    return hc_norm_resolve(object, HC_SUM_OF_MAGNITUDES);
}

const hc_probe_type hc_l1_norm_probe = {
    .type = {"L1NormProbe", HC_PROBE, "The sum of the activity's magnitudes.",
             sizeof(hc_norm_probe), params, resolve, .allocate = hc_norm_allocate},
    HC_NORM_OPERATIONS,
};
