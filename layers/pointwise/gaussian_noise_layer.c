#include "layers/noise.h"

typedef struct {
    hc_layer layer;
    float mean, deviation;
    hc_noise noise;
} gaussian_noise_layer;

static const hc_param params[] = {
    HC_INCLUDE(hc_layer_head_params),
    {"mu", HC_FIELD(gaussian_noise_layer, mean), .help = "the mean of the noise"},
    {"sigma", HC_FIELD(gaussian_noise_layer, deviation), .number = 1,
     .help = "its standard deviation"},
    HC_INCLUDE(hc_layer_init_and_tail_params),
    HC_END,
};

static bool allocate(hc_object *object) {
    return hc_noise_declare(&((gaussian_noise_layer *)object)->noise, object, "_noiseSeed",
                            HC_STATE_OURS);
}

// Box and Muller's method. The radius gets 40 of the bits, so the tails reach 7.5 deviations.
static float normal_from(uint64_t bits) {
    float height = (float)(int64_t)((bits >> 24) + 1) * 0x1p-40F;
    float turn = (float)(int32_t)(bits & 0xFFFFFF) * 0x1p-24F;
    return sqrtf(-2 * logf(height)) * cosf(2 * (float)M_PI * turn);
}

static void activate(const hc_layer *layer, const hc_row *row) {
    const gaussian_noise_layer *self = (const gaussian_noise_layer *)layer;
    uint64_t key = hc_noise_key(&self->noise, layer), first = (uint64_t)hc_row_start(layer, row);
    for (int64_t i = 0; i < row->count; i++)
        row->activity[i] = row->potential[i] + self->mean +
                           self->deviation * normal_from(hc_scramble(key, first + i));
}

const hc_layer_type hc_gaussian_noise_layer = {
    .type = {"GaussianNoiseLayer", HC_LAYER,
             "V is the summed input, and the activity is V plus normal noise.",
             sizeof(gaussian_noise_layer), params, .allocate = allocate},
    .activate = activate,
};
