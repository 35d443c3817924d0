#include "connections/init/patches.h"

typedef struct {
    hc_weight_init init;
    float mean, deviation;
} gaussian_random_weight;

static const hc_param params[] = {
    HC_INCLUDE(hc_weight_init_params),
    {"wGaussMean", HC_FIELD(gaussian_random_weight, mean), .help = "the mean"},
    {"wGaussStdev", HC_FIELD(gaussian_random_weight, deviation), .number = 1,
     .help = "the standard deviation"},
    HC_END,
};

static void fill(const hc_method *method, const hc_patch *patch) {
    const gaussian_random_weight *self = (const gaussian_random_weight *)method;
    for (int64_t i = 0; i < patch->size; i++)
        patch->values[i] = self->mean + self->deviation * hc_taus_gaussian(patch->generator);
}

const hc_patch_init_type hc_gaussian_random_weight = {
    .method.type = {"GaussianRandomWeight", HC_INIT_WEIGHTS, "Normally distributed random values.",
                    sizeof(gaussian_random_weight), .params = params},
    HC_DRAWN_BY(fill),
};
