#include "probes/norm.h"

static const hc_param params[] = {
    HC_INCLUDE(hc_norm_params),
    {"nnzThreshold", HC_FIELD(hc_norm_probe, floor), .help = "count only magnitudes above this"},
    HC_INCLUDE(hc_energy_term_params),
    HC_END,
};

const hc_norm_probe_type hc_l0_norm_probe = {
    .probe.type = {"L0NormProbe", HC_PROBE, "The number of active neurons.", sizeof(hc_norm_probe),
                   params, hc_norm_resolve, .allocate = hc_layer_probe_allocate},
    HC_NORM_OPERATIONS,
    .norm = HC_COUNT_ABOVE,
};
