#include "connections/init/patches.h"

typedef struct {
    hc_weight_init init;
    float min, max;
    int values;
} discrete_weight;

#define FIELD(member) HC_FIELD(discrete_weight, member)

static const hc_param params[] = {
    HC_INCLUDE(hc_weight_init_params),
    {"wMin", FIELD(min), .flags = HC_REQUIRED, .help = "the smallest value"},
    {"wMax", FIELD(max), .flags = HC_REQUIRED, .help = "the largest"},
    {"numValues", FIELD(values), .flags = HC_REQUIRED, HC_AT_LEAST(2),
     .help = "how many evenly spaced values there are"},
    HC_END,
};

static bool check(hc_method *method, hc_object *owner) {
    const discrete_weight *self = (discrete_weight *)method;
    return self->max >= self->min ||
           hc_fail_at(owner, "wMax", "wMax is %g, but must be at least wMin, %g", self->max,
                      self->min);
}

static void fill(const hc_method *method, const hc_patch *patch) {
    const discrete_weight *self = (const discrete_weight *)method;
    double spacing = ((double)self->max - self->min) / (self->values - 1);
    for (int64_t i = 0; i < patch->size; i++) {
        uint64_t level = (uint64_t)self->values * hc_taus_next(patch->generator) >> 32;
        patch->values[i] = (float)(self->min + spacing * (double)level);
    }
}

const hc_patch_init_type hc_discrete_uniform_random_weight = {
    .method.type = {"DiscreteUniformRandomWeight", HC_INIT_WEIGHTS,
                    "Random picks from evenly spaced values.", sizeof(discrete_weight),
                    .params = params},
    .method.check = check,
    HC_DRAWN_BY(fill),
};
