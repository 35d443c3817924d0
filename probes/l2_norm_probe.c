#include "probes/norm.h"

typedef struct {
    hc_norm_probe base;
    double exponent;
} l2_norm_probe;

static const hc_param params[] = {
    HC_INCLUDE(hc_norm_params),
    {"exponent", HC_FIELD(l2_norm_probe, exponent), .number = 1, .help = "the power of the norm"},
    HC_INCLUDE(hc_energy_term_params),
    HC_END,
};

static void evaluate(hc_probe *probe) {
    for (int b = 0; b < probe->object.column->shape.nb; b++)
        probe->values[b] = pow(probe->values[b], ((l2_norm_probe *)probe)->exponent / 2);
}

const hc_norm_probe_type hc_l2_norm_probe = {
    .probe.type = {"L2NormProbe", HC_PROBE, "A power of the activity's Euclidean norm.",
                   sizeof(l2_norm_probe), params, hc_norm_resolve,
                   .allocate = hc_layer_probe_allocate},
    HC_NORM_OPERATIONS,
    .norm = HC_SUM_OF_SQUARES,
    .probe.evaluate = evaluate,
};
