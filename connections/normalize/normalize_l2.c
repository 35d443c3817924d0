#include "connections/normalize/normalize.h"

static const hc_param params[] = {
    HC_INCLUDE(hc_normalizer_params),
    {"minL2NormTolerated", HC_FIELD(hc_normalizer, smallest_size),
     .help = "a kernel whose norm is no larger is left as it is"},
    HC_END,
};

static double l2_norm(const hc_kernels *kernels, hc_unit unit) {
    double squares = 0;
    for (int patch = 0; patch < unit.patches; patch++)
        squares += kernels->norm(unit.size, unit.first + patch * unit.stride, HC_SUM_OF_SQUARES, 0);
    return sqrt(squares);
}

static bool apply(hc_method *method, hc_object *owner) {
    hc_normalize((hc_normalizer *)method, (hc_conn *)owner, l2_norm);
    return true;
}

const hc_method_type hc_normalize_l2 = {
    .type = {"normalizeL2", HC_NORMALIZER, "Gives each kernel the same L2 norm.",
             sizeof(hc_normalizer), .params = params},
    .apply = apply,
};
