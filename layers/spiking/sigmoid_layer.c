#include "column/interface/layer.h"

typedef struct {
    hc_layer layer;
    float rest, threshold, alpha;
    bool is_inverse, is_curved;
    float middle, gain;
} sigmoid_layer;

#define FIELD(member) HC_FIELD(sigmoid_layer, member)

static const hc_param params[] = {
    HC_INCLUDE(hc_layer_head_params),
    {"Vrest", FIELD(rest), .number = -70, .help = "the lower end of the rise, in mV"},
    {"VthRest", FIELD(threshold), .number = -55, .help = "its upper end"},
    {"InverseFlag", FIELD(is_inverse), .help = "fall from 1 to 0 instead"},
    {"SigmoidFlag", FIELD(is_curved), .number = true, .help = "a smooth curve, not a ramp"},
    {"SigmoidAlpha", FIELD(alpha), .number = 0.1, HC_BETWEEN(0, 1),
     .help = "the smaller, the steeper"},
    HC_INCLUDE(hc_follower_tail_params),
    HC_END,
};

static bool resolve(hc_object *object) {
    sigmoid_layer *self = (sigmoid_layer *)object;
    self->middle = (self->rest + self->threshold) / 2;
    self->gain = logf(1 / self->alpha - 1) / (self->middle - self->rest);
    return true;
}

static float ramp(float z) {
    float a = 0.5F + z / (2 * logf(3));
    return a < 0 ? 0 : a > 1 ? 1 : a;
}

static void activate(const hc_layer *layer, const hc_row *row) {
    const sigmoid_layer *self = (const sigmoid_layer *)layer;
    for (int64_t i = 0; i < row->count; i++) {
        float z = self->gain * (row->potential[i] - self->middle);
        float a = self->is_curved ? 1 / (1 + expf(-2 * z)) : ramp(z);
        row->activity[i] = self->is_inverse ? 1 - a : a;
    }
}

const hc_layer_type hc_sigmoid_layer = {
    .type = {"SigmoidLayer", HC_LAYER, "A function of another layer's V that rises from 0 to 1.",
             sizeof(sigmoid_layer), params, .resolve = resolve},
    .borrows_potential = true,
    .starts_silent = true,
    .activate = activate,
};
