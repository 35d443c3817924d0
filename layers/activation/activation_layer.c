#include "layers/activation/activation_layer.h"

#include "layers/activation/normalization.h"
#include "layers/noise.h"

// These follow the kernels' functions, and are all rectifiers to them.
enum { LINEAR = HC_SOFTMAX + 1, LEAKY_RELU, PRELU };

typedef struct {
    hc_layer layer;
    int function;
    float negative_slope, output_scale, dropout;
    bool is_plastic;
    hc_noise noise;
    hc_normalization norm;

    // Of a PReLU.
    bool shares_slope;
    hc_feature_values slopes;
    float *scales_below; // a cycle
    hc_sums slope_sums;
} activation_layer;

static const hc_choice functions[] = {{"linear", LINEAR},
                                      {"relu", HC_RECTIFIER},
                                      {"leakyRelu", LEAKY_RELU},
                                      {"prelu", PRELU},
                                      {"tanh", HC_TANH},
                                      {"sigmoid", HC_SIGMOID},
                                      {"gelu", HC_GELU},
                                      {"geluTanh", HC_GELU_TANH},
                                      {"silu", HC_SILU},
                                      {"softmax", HC_SOFTMAX},
                                      {NULL, 0}};

#define FIELD(member) HC_FIELD(activation_layer, member)
#define FOR_PRELU .when = {"activation", HC_EQUAL_TO, "prelu"}

static const hc_param params[] = {
    HC_INCLUDE(hc_layer_head_params),
    HC_INCLUDE_AT(activation_layer, norm, hc_normalization_params),
    {"activation", FIELD(function), .choices = functions, .text = "linear",
     .help = "the function of V, after any normalisation"},
    {"negativeSlope", FIELD(negative_slope), .number = 0.3,
     .when = {"activation", HC_EQUAL_TO, "leakyRelu"}, .help = "the slope below 0"},
    {"sharedSlope", FIELD(shares_slope), FOR_PRELU,
     .help = "learn one slope below 0, not one for each feature"},
    {"initSlopeFile", FIELD(slopes.file), FOR_PRELU,
     .help = "a .npy file of the slopes, which otherwise start at 0.25"},
    {"outputScale", FIELD(output_scale), .number = 1, .help = "multiplies the function"},
    {"dropoutRate", FIELD(dropout), HC_BELOW_ONE,
     .help = "the share that becomes 0 in a step that a trainer learns from"},
    {"plasticityFlag", FIELD(is_plastic), .number = true,
     .help = "false freezes scale, shift, slopes and running statistics, and always uses the last"},
    {"InitVType", FIELD(layer.init_v), .family = HC_INIT_V, .text = "ZeroV",
     .help = "how V starts"},
    HC_INCLUDE(hc_layer_tail_params),
    HC_END,
};

static bool resolve(hc_object *object) {
    activation_layer *self = (activation_layer *)object;
    hc_layer *layer = &self->layer;
    if (self->function == LINEAR)
        self->negative_slope = 1;
    layer->skips_pre_pass = !self->norm.kind && self->function != PRELU;
    int slopes = self->shares_slope ? 1 : layer->domain.shape.nf;
    return (!self->norm.kind || hc_normalization_resolve(&self->norm, layer, !self->is_plastic)) &&
           (self->function != PRELU ||
            hc_add_feature_values(layer, &self->slopes, slopes, "_slope", !self->is_plastic));
}

static bool is_rectifier(const activation_layer *self) {
    return self->function == HC_RECTIFIER || self->function >= LINEAR;
}

// A rectifier's gradient needs only the sign of V, which the activity may have too. That of a
// normalisation needs all of V.
static bool check(hc_layer *layer) {
    const activation_layer *self = (activation_layer *)layer;
    layer->can_spare_potential = layer->needs_gradient && layer->skips_pre_pass &&
                                 is_rectifier(self) && self->negative_slope >= 0 &&
                                 self->output_scale > 0;
    layer->can_spare_activity = self->norm.kind != HC_NO_NORMALIZATION;
    return !self->norm.kind || hc_normalization_check(&self->norm);
}

static bool allocate_slopes(activation_layer *self) {
    hc_column *column = self->layer.object.column;
    hc_domain one_each = self->layer.domain; // all of a rank's batch elements add to the same sums
    one_each.shape.nb = column->grid.size.b;
    self->scales_below =
        hc_pool_alloc(&column->pool, one_each.shape.nf + HC_TENSOR_SLACK, sizeof(float));
    return self->scales_below &&
           hc_sums_create(&self->slope_sums, &column->pool, &column->grid, one_each,
                          (int)hc_arbor_size(&self->slopes.parameter.values), column->threads);
}

static bool allocate(hc_object *object) {
    activation_layer *self = (activation_layer *)object;
    return hc_allocate_parameters(object) &&
           (!self->norm.kind || hc_normalization_allocate(&self->norm)) &&
           (self->function != PRELU || allocate_slopes(self)) &&
           (self->dropout == 0 || hc_noise_declare(&self->noise, object, "_dropoutSeed", 0));
}

static bool initialize(hc_object *object) {
    activation_layer *self = (activation_layer *)object;
    return (!self->norm.kind || hc_normalization_initialize(&self->norm)) &&
           (self->function != PRELU ||
            hc_start_feature_values(&self->slopes, "initSlopeFile", 0.25F));
}

static void survey(const hc_layer *layer, const hc_row *row) {
    const activation_layer *self = (const activation_layer *)layer;
    if (self->norm.kind)
        hc_survey_potential(&self->norm, row);
}

static void pre_pass(hc_layer *layer) {
    activation_layer *self = (activation_layer *)layer;
    if (self->norm.kind)
        hc_find_statistics(&self->norm);
    if (self->function != PRELU)
        return;
    for (int f = 0; f < layer->domain.shape.nf; f++)
        self->scales_below[f] =
            self->output_scale * hc_values_of(&self->slopes)[self->shares_slope ? 0 : f];
    hc_close_cycle(self->scales_below, layer->domain.shape.nf);
}

static hc_activation rule_for(const activation_layer *self, const hc_row *row) {
    return (hc_activation){is_rectifier(self) ? HC_RECTIFIER : (hc_function)self->function,
                           self->layer.domain.shape.nf,
                           self->output_scale,
                           self->output_scale * self->negative_slope,
                           self->scales_below,
                           self->norm.kind ? hc_normalizing_map(&self->norm, row)
                                           : (hc_affine_map){0}};
}

// The logits times one factor above 0, and another below.
static const float *scale_logits(const activation_layer *self, const hc_row *row, float above,
                                 float below, float *result) {
    hc_activation rule = rule_for(self, row);
    rule = (hc_activation){HC_RECTIFIER, rule.features, above, below, .map = rule.map};
    row->kernels->activation.activate(row->count, &rule, row->potential, result);
    return result;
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

static bool is_identity(const activation_layer *self) {
    return self->function == LINEAR && self->output_scale == 1;
}

static void activate(const hc_layer *layer, const hc_row *row) {
    const activation_layer *self = (const activation_layer *)layer;
    hc_activation rule = rule_for(self, row);
    if (!is_identity(self) || row->potential != row->activity)
        row->kernels->activation.activate(row->count, &rule, row->potential, row->activity);
    drop_out(self, row, row->activity);
}

// No layer updates during the backward walk, so the thread's tile is free.
static float *spare_row(const hc_layer *layer, const hc_row *row) {
    return hc_array_at(&layer->object.column->drives, row->thread);
}

static void through_softmax(hc_activation rule, const hc_row *row, float *shares, float *gradient) {
    float scale = rule.scale;
    rule.scale = 1;
    row->kernels->activation.activate(row->count, &rule, row->potential, shares);
    for (int64_t at = 0; at < row->count; at += rule.features) {
        float mean = row->kernels->dot(rule.features, shares + at, gradient + at);
        for (int64_t i = at; i < at + rule.features; i++)
            gradient[i] = scale * shares[i] * (gradient[i] - mean);
    }
}

void hc_backpropagate_logits(const hc_layer *layer, const hc_row *row, const float *gradient) {
    const activation_layer *self = (const activation_layer *)layer;
    if (self->norm.kind)
        hc_survey_gradient(&self->norm, row, gradient);
}

static void backpropagate(const hc_layer *layer, const hc_row *row, float *gradient) {
    const activation_layer *self = (const activation_layer *)layer;
    hc_activation rule = rule_for(self, row);
    drop_out(self, row, gradient);
    if (hc_gradient_of(&self->slopes.parameter))
        row->kernels->add_terms(HC_PRODUCTS, row->count, self->slope_sums.width, gradient,
                                scale_logits(self, row, 0, rule.scale, spare_row(layer, row)),
                                hc_sums_part(&self->slope_sums, row->thread, 0));
    if (self->function == HC_SOFTMAX)
        through_softmax(rule, row, spare_row(layer, row), gradient);
    else if (!is_identity(self))
        row->kernels->activation.backpropagate(row->count, &rule, row->potential, gradient);
    hc_backpropagate_logits(layer, row, gradient);
}

static void finish_backpropagation(hc_layer *layer, hc_tensor *gradient) {
    activation_layer *self = (activation_layer *)layer;
    if (self->norm.kind)
        hc_backpropagate_normalization(&self->norm, gradient);
    float *by_slope = hc_gradient_of(&self->slopes.parameter);
    if (!by_slope)
        return;
    hc_reduce_over_batch(&self->slope_sums);
    hc_sums_clear(&self->slope_sums);
    for (int i = 0; i < self->slope_sums.width; i++)
        by_slope[i] = (float)hc_sums_total(&self->slope_sums, 0, i);
}

const hc_layer_type hc_activation_layer = {
    .type = {"ActivationLayer", HC_LAYER, "A layer of a network that a BackpropTrainer can train.",
             sizeof(activation_layer), params, resolve, allocate, initialize},
    .forgets_potential = true,
    .takes_parts_of_rows = true,
    .check = check,
    .survey = survey,
    .pre_pass = pre_pass,
    .activate = activate,
    .backpropagate = backpropagate,
    .finish_backpropagation = finish_backpropagation,
};

bool hc_shows_only(const hc_layer *layer, const char *activation) {
    const activation_layer *self = (const activation_layer *)layer;
    return hc_layer_type_of(layer) == &hc_activation_layer && self->output_scale == 1 &&
           self->dropout == 0 && strcmp(hc_choice_word(functions, self->function), activation) == 0;
}

const float *hc_logits(const hc_layer *layer, const hc_row *row, float *room) {
    const activation_layer *self = (const activation_layer *)layer;
    return self->norm.kind ? scale_logits(self, row, 1, 1, room) : row->potential;
}
