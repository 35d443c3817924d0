#include "probes/norm.h"

static const hc_param params[] = {
    HC_INCLUDE(hc_norm_params),
    HC_INCLUDE(hc_energy_term_params),
    HC_END,
};

const hc_norm_probe_type hc_l1_norm_probe = {
    .probe.type = {"L1NormProbe", HC_PROBE, "The sum of the activity's magnitudes.",
                   sizeof(hc_norm_probe), params, hc_norm_resolve,
                   .allocate = hc_layer_probe_allocate},
    HC_NORM_OPERATIONS,
    .norm = HC_SUM_OF_MAGNITUDES,
};
