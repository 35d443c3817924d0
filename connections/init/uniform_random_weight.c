#include "connections/init/patches.h"

typedef struct {
    hc_weight_init init;
    float min, max, sparse_fraction;
    int fewest_nonzero;
} uniform_random_weight;

#define FIELD(member) HC_FIELD(uniform_random_weight, member)

static const hc_param params[] = {
    HC_INCLUDE(hc_weight_init_params),
    {"wMinInit", FIELD(min), .help = "the smallest value"},
    {"wMaxInit", FIELD(max), .number = 1, .help = "the largest"},
    {"sparseFraction", FIELD(sparse_fraction), .help = "the chance that a weight is 0"},
    {"minNNZ", FIELD(fewest_nonzero), .help = "weights in each patch that escape that chance"},
    HC_END,
};

static bool check(hc_method *method, hc_object *owner) {
    const uniform_random_weight *self = (uniform_random_weight *)method;
    if (self->max < self->min)
        hc_warn_at(owner, "wMaxInit", "wMaxInit = %g is below wMinInit, and is raised to %g",
                   self->max, self->min);
    return true;
}

static void fill(const hc_method *method, const hc_patch *patch) {
    const uniform_random_weight *self = (const uniform_random_weight *)method;
    hc_taus *generator = patch->generator;
    int64_t size = patch->size;
    double range = fmaxf(0, self->max - self->min);
    int64_t zeros_allowed = size - self->fewest_nonzero;
    int64_t start = self->fewest_nonzero != 0 ? hc_taus_next(generator) % size : 0;
    for (int64_t i = 0; i < size; i++) {
        float value = self->min + (float)(range * hc_taus_next(generator) * 0x1p-32);
        if (zeros_allowed > 0 && hc_taus_next(generator) < self->sparse_fraction * 0x1p32) {
            value = 0;
            zeros_allowed--;
        }
        patch->values[start + i < size ? start + i : start + i - size] = value;
    }
}

const hc_patch_init_type hc_uniform_random_weight = {
    .method.type = {"UniformRandomWeight", HC_INIT_WEIGHTS,
                    "Uniform random values, some perhaps 0.", sizeof(uniform_random_weight),
                    .params = params},
    .method.check = check,
    HC_DRAWN_BY(fill),
};
