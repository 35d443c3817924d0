#include "base/random.h"
#include "column/layer.h"

enum { LINEAR, RELU, LEAKY_RELU, TANH, SIGMOID };

typedef struct {
    hc_layer layer;
    int function;
    float negative_slope, output_scale, dropout;
    uint32_t seed;
    uint64_t name_key;
} activation_layer;

static const hc_choice functions[] = {{"linear", LINEAR},        {"relu", RELU},
                                      {"leakyRelu", LEAKY_RELU}, {"tanh", TANH},
                                      {"sigmoid", SIGMOID},      {NULL, 0}};

#define FIELD(member) HC_FIELD(activation_layer, member)

static const hc_param params[] = {
    HC_INCLUDE(hc_layer_shape_params),
    HC_INCLUDE(hc_layer_trigger_params),
    {"activation", FIELD(function), .choices = functions, .text = "linear",
     .help = "the function of V"},
    {"negativeSlope", FIELD(negative_slope), .number = 0.3,
     .when = {"activation", HC_EQUAL_TO, "leakyRelu"}, .help = "the slope below 0"},
    {"outputScale", FIELD(output_scale), .number = 1, .help = "multiplies the function"},
    {"dropoutRate", FIELD(dropout), HC_BELOW_ONE,
     .help = "the share that becomes 0 in a step that a trainer learns from"},
    {"InitVType", FIELD(layer.init_v), .family = HC_INIT_V, .text = "ZeroV",
     .help = "how V starts"},
    HC_INCLUDE(hc_layer_channel_params),
    HC_INCLUDE(hc_layer_output_params),
    HC_END,
};

// The seed is state, so that a resumed run draws the same masks whatever seed it is given.
static bool allocate(hc_object *object) {
    activation_layer *self = (activation_layer *)object;
    if (self->function == LINEAR)
        self->negative_slope = 1;
    self->seed = object->column->seed;
    for (const char *c = object->name; *c; c++)
        self->name_key = hc_scramble(self->name_key, (unsigned char)*c);
    return self->dropout == 0 ||
           hc_declare_number(object, "_dropoutSeed", HC_UINT32, &self->seed, 0);
}

// The same draws serve the activity and its gradient.
static void drop_out(const activation_layer *self, const hc_row *row, float *values) {
    const hc_layer *layer = &self->layer;
    if (!layer->is_training || self->dropout == 0)
        return;
    hc_shape whole = layer->domain.shape;
    hc_box tile = layer->tile;
    uint64_t slice = (uint64_t)(tile.first_element + row->element) * whole.nz + row->z;
    uint64_t first =
        ((slice * whole.ny + tile.origin.y + row->y) * whole.nx + tile.origin.x) * whole.nf;
    uint64_t key = hc_scramble(hc_scramble(self->name_key, self->seed), layer->object.column->step);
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
        row->kernels->piecewise(row->count, lines, HC_COUNT(lines), row->potential, row->activity);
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
