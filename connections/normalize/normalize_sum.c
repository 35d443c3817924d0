#include "connections/normalize/normalize.h"

static const hc_param params[] = {
    HC_INCLUDE(hc_constrained_normalizer_params),
    {"minSumTolerated", HC_FIELD(hc_normalizer, tolerance),
     .help = "a kernel whose sum, without its sign, is no larger is left as it is"},
    HC_END,
};

static hc_unit_size size_of(const hc_unit_measures *unit) {
    return (hc_unit_size){.size = unit->sum, .judged = unit->sum};
}

const hc_normalizer_type hc_normalize_sum = {
    .method.type = {"normalizeSum", HC_NORMALIZER, "Gives each kernel the same sum.",
                    sizeof(hc_normalizer), .params = params},
    HC_NORMALIZED_BY(size_of),
    .reads_sum = true,
};
