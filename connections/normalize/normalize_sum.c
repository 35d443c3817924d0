#include "connections/normalize/normalize.h"

static const hc_param params[] = {
    HC_INCLUDE(hc_constrained_normalizer_params),
    {"minSumTolerated", HC_FIELD(hc_normalizer, tolerance),
     .help = "a kernel whose sum, without its sign, is no larger is left as it is"},
    HC_END,
};

static bool solve(const hc_partial_sum *unit, double target, float tolerance,
                  hc_rescaling *result) {
    return hc_scale_to(target, unit->sum, tolerance, result);
}

static bool apply(hc_method *method, hc_object *owner) {
    return hc_normalize(method, owner, &(hc_unit_rule){hc_measure_sum, solve});
}

const hc_method_type hc_normalize_sum = {
    .type = {"normalizeSum", HC_NORMALIZER, "Gives each kernel the same sum.",
             sizeof(hc_normalizer), .params = params},
    .check = hc_normalizer_check,
    .apply = apply,
};
