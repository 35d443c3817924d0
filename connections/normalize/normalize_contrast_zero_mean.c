#include "connections/normalize/normalize.h"

static const hc_param params[] = {
    HC_INCLUDE(hc_normalizer_params),
    {"minSumTolerated", HC_FIELD(hc_normalizer, tolerance),
     .help = "a kernel whose sum, without its sign, is no larger is left as it is"},
    HC_END,
};

// A variance below this share of the mean square is the rounding error of a constant unit.
static const double LEAST_VARIANCE = 1e-13;

static hc_unit_size size_of(const hc_unit_measures *unit) {
    double mean = unit->sum / unit->count, mean_square = unit->squares / unit->count;
    double variance = mean_square - mean * mean;
    double deviation = variance <= LEAST_VARIANCE * mean_square ? 0 : sqrt(variance);
    return (hc_unit_size){.size = deviation, .judged = unit->sum, .centre = mean};
}

const hc_normalizer_type hc_normalize_contrast_zero_mean = {
    .method.type = {"normalizeContrastZeroMean", HC_NORMALIZER,
                    "Gives each kernel a mean of 0 and the same standard deviation.",
                    sizeof(hc_normalizer), .params = params},
    HC_NORMALIZED_BY(size_of),
    .reads_sum = true,
    .reads_squares = true,
};
