#include "probes/norm.h"

static const hc_param params[] = {
    HC_INCLUDE(hc_norm_params),
    {"nnzThreshold", HC_FIELD(hc_norm_probe, floor), .help = "count only magnitudes above this"},
    HC_INCLUDE(hc_energy_term_params),
    HC_END,
};

static bool resolve(hc_object *object) {
    return hc_norm_resolve(object, HC_COUNT_ABOVE);
}

const hc_probe_type hc_l0_norm_probe = {
    .type = {"L0NormProbe", HC_PROBE, "The number of active neurons.", sizeof(hc_norm_probe),
             params, resolve, .allocate = hc_norm_allocate},
    HC_NORM_OPERATIONS,
};
