#include "layers/noise.h"

enum { LINEAR, RELU, LEAKY_RELU, TANH, SIGMOID };

typedef struct {
    hc_layer layer;
    int function;
    float negative_slope, output_scale, dropout;
    hc_noise noise;
} activation_layer;

static const hc_choice functions[] = {{"linear", LINEAR},        {"relu", RELU},
                                      {"leakyRelu", LEAKY_RELU}, {"tanh", TANH},
                                      {"sigmoid", SIGMOID},      {NULL, 0}};

#define FIELD(member) HC_FIELD(activation_layer, member)

static const hc_param params[] = {
    HC_INCLUDE(hc_layer_head_params),
    {"activation", FIELD(function), .choices = functions, .text = "linear",
     .help = "the function of V"},
    {"negativeSlope", FIELD(negative_slope), .number = 0.3,
     .when = {"activation", HC_EQUAL_TO, "leakyRelu"}, .help = "the slope below 0"},
    {"outputScale", FIELD(output_scale), .number = 1, .help = "multiplies the function"},
    {"dropoutRate", FIELD(dropout), HC_BELOW_ONE,
     .help = "the share that becomes 0 in a step that a trainer learns from"},
    {"InitVType", FIELD(layer.init_v), .family = HC_INIT_V, .text = "ZeroV",
     .help = "how V starts"},
    HC_INCLUDE(hc_layer_tail_params),
    HC_END,
};

static bool allocate(hc_object *object) {
    activation_layer *self = (activation_layer *)object;
    if (self->function == LINEAR)
        self->negative_slope = 1;
    return self->dropout == 0 || hc_noise_declare(&self->noise, object, "_dropoutSeed", 0);
}

// The same draws serve the activity and its gradient.
static void drop_out(const activation_layer *self, const hc_row *row, float *values) {
    const hc_layer *layer = &self->layer;
    if (!layer->is_training || self->dropout == 0)
        return;
    uint64_t first = (uint64_t)hc_row_start(layer, row);
    uint64_t key = hc_noise_key(&self->noise, layer);
    uint64_t lowest_kept = (uint64_t)(self->dropout * 0x1p64);
    float gain = 1 / (1 - self->dropout);
    for (int64_t i = 0; i < row->count; i++)
        values[i] *= hc_scramble(key, first + i) < lowest_kept ? 0 : gain;
}

static float sigmoid(float v) {
    return 1 / (1 + expf(-v));
}

static void activate(const hc_layer *layer, const hc_row *row) {
    const activation_layer *self = (const activation_layer *)layer;
    float scale = self->output_scale;
    hc_segment lines[] = {{0, 0, scale * self->negative_slope}, {0, 0, scale}};
    if (self->function <= LEAKY_RELU)
        row->kernels->neurons.piecewise(row->count, lines, HC_COUNT(lines), row->potential,
                                        row->activity);
    for (int64_t i = 0; self->function > LEAKY_RELU && i < row->count; i++)
        row->activity[i] = scale * (self->function == TANH ? tanhf : sigmoid)(row->potential[i]);
    drop_out(self, row, row->activity);
}

static void backpropagate(const hc_layer *layer, const hc_row *row, float *gradient) {
    const activation_layer *self = (const activation_layer *)layer;
    const float *v = row->potential;
    float scale = self->output_scale, scale_below = scale * self->negative_slope;
    if (self->function <= LEAKY_RELU)
        for (int64_t i = 0; i < row->count; i++)
            gradient[i] *= v[i] > 0 ? scale : scale_below;
    for (int64_t i = 0; self->function > LEAKY_RELU && i < row->count; i++) {
        float a = self->function == TANH ? tanhf(v[i]) : sigmoid(v[i]);
        gradient[i] *= scale * (1 - a) * (self->function == TANH ? 1 + a : a);
    }
    drop_out(self, row, gradient);
}

const hc_layer_type hc_activation_layer = {
    .type = {"ActivationLayer", HC_LAYER, "A layer of a network that a BackpropTrainer can train.",
             sizeof(activation_layer), params, .allocate = allocate},
    .activate = activate,
    .backpropagate = backpropagate,
};
