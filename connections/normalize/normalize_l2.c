#include "connections/normalize/normalize.h"

static const hc_param params[] = {
    HC_INCLUDE(hc_constrained_normalizer_params),
    {"minL2NormTolerated", HC_FIELD(hc_normalizer, tolerance),
     .help = "a kernel whose norm is no larger is left as it is"},
    HC_END,
};

static hc_unit_size size_of(const hc_unit_measures *unit) {
    return (hc_unit_size){.size = sqrt(unit->squares), .judged = sqrt(unit->squares)};
}

const hc_normalizer_type hc_normalize_l2 = {
    .method.type = {"normalizeL2", HC_NORMALIZER, "Gives each kernel the same L2 norm.",
                    sizeof(hc_normalizer), .params = params},
    HC_NORMALIZED_BY(size_of),
    .reads_squares = true,
};
