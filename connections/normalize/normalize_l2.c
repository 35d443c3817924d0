#include "connections/normalize/normalize.h"

static const hc_param params[] = {
    HC_INCLUDE(hc_constrained_normalizer_params),
    {"minL2NormTolerated", HC_FIELD(hc_normalizer, tolerance),
     .help = "a kernel whose norm is no larger is left as it is"},
    HC_END,
};

static void measure(const hc_kernels *kernels, int64_t count, const float *values,
                    hc_partial_sum *partial) {
    partial->squares += kernels->norm(count, values, HC_SUM_OF_SQUARES, 0);
}

static bool solve(const hc_partial_sum *unit, double target, float tolerance,
                  hc_rescaling *result) {
    return hc_scale_to(target, sqrt(unit->squares), tolerance, result);
}

const hc_normalizer_type hc_normalize_l2 = {
    .method.type = {"normalizeL2", HC_NORMALIZER, "Gives each kernel the same L2 norm.",
                    sizeof(hc_normalizer), .params = params},
    HC_NORMALIZED_BY(measure, solve),
};
