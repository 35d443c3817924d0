// LIF and LIFGap. The arithmetic is in kernels/neurons/lif.h.
#include "base/text.h"
#include "column/interface/conn.h"
#include "column/interface/generators.h"
#include "layers/spiking/gap_strength.h"

#include <string.h>

typedef struct {
    hc_layer layer;
    hc_lif_rule rule;
    float tau, threshold_tau, conductance_tau[HC_LIF_CONDUCTANCES], noise_rate[HC_LIF_CONDUCTANCES];
    const char *method;
    hc_tensor conductance[HC_LIF_CONDUCTANCES], threshold;
    hc_generators generators;
    hc_gap_strength gaps;
} lif_layer;

#define FIELD(member) HC_FIELD(lif_layer, member)

static const hc_param params[] = {
    HC_INCLUDE(hc_layer_head_params),
    HC_INCLUDE(hc_layer_init_params),
    HC_INCLUDE(hc_layer_gpu_params),
    {"Vrest", FIELD(rule.rest), .number = -70, .help = "the resting and reset potential, in mV"},
    {"Vexc", FIELD(rule.reversal[HC_LIF_E]), .help = "the reversal potential of channel 0, E"},
    {"Vinh", FIELD(rule.reversal[HC_LIF_I]), .number = -75, .help = "that of channel 1, I"},
    {"VinhB", FIELD(rule.reversal[HC_LIF_IB]), .number = -90, .help = "that of channel 2, IB"},
    {"VthRest", FIELD(rule.threshold_rest), .number = -55, .help = "the resting threshold"},
    {"tau", FIELD(tau), .number = 20, HC_ABOVE(0), .help = "the membrane's time constant, in ms"},
    {"tauVth", FIELD(threshold_tau), .number = 10, .help = "the threshold's time constant"},
    {"deltaVth", FIELD(rule.threshold_rise), .number = 5,
     .help = "the rise of the threshold after a spike"},
    {"deltaGIB", FIELD(rule.conductance_rise), .number = 1,
     .help = "the rise of the IB conductance after a spike"},
    {"noiseAmpE", FIELD(rule.noise_size[HC_LIF_E]), .help = "the largest noise event on E"},
    {"noiseAmpI", FIELD(rule.noise_size[HC_LIF_I]), .help = "the same on I"},
    {"noiseAmpIB", FIELD(rule.noise_size[HC_LIF_IB]), .help = "the same on IB"},
    {"noiseFreqE", FIELD(noise_rate[HC_LIF_E]), .number = 250,
     .help = "the rate of noise events on E, in Hz"},
    {"noiseFreqI", FIELD(noise_rate[HC_LIF_I]), .number = 250, .help = "the same on I"},
    {"noiseFreqIB", FIELD(noise_rate[HC_LIF_IB]), .number = 250, .help = "the same on IB"},
    {"tauE", FIELD(conductance_tau[HC_LIF_E]), .number = 1,
     .help = "the time constant of the E conductance"},
    {"tauI", FIELD(conductance_tau[HC_LIF_I]), .number = 5, .help = "that of I"},
    {"tauIB", FIELD(conductance_tau[HC_LIF_IB]), .number = 10, .help = "that of IB"},
    {"method", FIELD(method), .text = "arma",
     .help = "\"arma\", \"beginning\" or \"original\"; only the first letter counts"},
    HC_INCLUDE(hc_layer_file_params),
    HC_END,
};

static bool resolve_method(lif_layer *self) {
    static const char letters[] = {
        [HC_LIF_ORIGINAL] = 'o', [HC_LIF_BEGINNING] = 'b', [HC_LIF_ARMA] = 'a', '\0'};
    const hc_object *object = &self->layer.object;
    if (hc_is_empty(self->method))
        self->method = "arma";
    const char *letter = strchr(letters, self->method[0]);
    if (!letter)
        return hc_fail_at(object, "method",
                          "method is \"%s\", but must be \"arma\", \"beginning\" or \"original\"",
                          self->method);
    self->rule.method = (hc_lif_method)(letter - letters);
    return true;
}

static bool resolve(hc_object *object) {
    static const char *const rate_names[] = {"noiseFreqE", "noiseFreqI", "noiseFreqIB"};
    lif_layer *self = (lif_layer *)object;
    hc_lif_rule *rule = &self->rule;
    double dt = object->column->dt;
    rule->step = (float)(dt / self->tau);
    rule->threshold_decay = (float)exp(-dt / self->threshold_tau);
    for (int c = 0; c < HC_LIF_CONDUCTANCES; c++) {
        double chance = dt * self->noise_rate[c] / 1000;
        if (chance > 1)
            hc_warn_at(object, rate_names[c],
                       "%s = %g is more than one event a step, and acts as %g", rate_names[c],
                       self->noise_rate[c], 1000 / dt);
        rule->noise_chance[c] = (float)fmin(1, chance);
        rule->decay[c] = (float)exp(-dt / self->conductance_tau[c]);
    }
    return resolve_method(self);
}

static bool has_gaps(const hc_layer *layer) {
    return hc_layer_type_of(layer)->separate_channels > HC_GAP_CHANNEL;
}

static bool allocate(hc_object *object) {
    lif_layer *self = (lif_layer *)object;
    hc_layer *layer = &self->layer;
    return hc_layer_add_field(layer, "_G_E", &self->conductance[HC_LIF_E]) &&
           hc_layer_add_field(layer, "_G_I", &self->conductance[HC_LIF_I]) &&
           hc_layer_add_field(layer, "_G_IB", &self->conductance[HC_LIF_IB]) &&
           hc_layer_add_field(layer, "_Vth", &self->threshold) &&
           hc_generators_create(&self->generators, object, layer->domain, (hc_point){.x = 0}) &&
           hc_generators_declare(&self->generators, 0) &&
           (!has_gaps(layer) || hc_gap_strength_create(&self->gaps, layer));
}

static bool initialize(hc_object *object) {
    lif_layer *self = (lif_layer *)object;
    hc_fill(hc_tensor_write(&self->threshold), hc_shape_size(self->threshold.shape),
            self->rule.threshold_rest);
    return true;
}

// The spike resets the potential, so both are set in one go.
static void update(const hc_layer *layer, const hc_row *row) {
    const lif_layer *self = (const lif_layer *)layer;
    hc_lif_neurons neurons = {
        .potential = row->potential,
        .threshold = hc_writable_row_in(&self->threshold, row),
        .activity = row->activity,
        .generators = hc_generators_at(&self->generators, row->element, row->z, row->y, 0)};
    for (int c = 0; c < HC_LIF_CONDUCTANCES; c++) {
        neurons.input[c] = row->channel[c];
        neurons.conductance[c] = hc_writable_row_in(&self->conductance[c], row);
    }
    if (has_gaps(layer)) {
        neurons.gap_input = row->channel[HC_GAP_CHANNEL];
        neurons.gap_strength = hc_row_in(&self->gaps.values, row);
    }
    row->kernels->neurons.integrate_and_fire(row->count, &self->rule, &neurons);
}

const hc_layer_type hc_lif_layer = {
    .type = {"LIF", HC_LAYER, "Leaky integrate-and-fire neurons with three conductances.",
             sizeof(lif_layer), params, resolve, allocate, .initialize = initialize},
    .separate_channels = HC_LIF_CONDUCTANCES,
    .starts_silent = true,
    .activate = update,
};

static void measure_gaps(hc_layer *layer) {
    hc_gap_strength_measure(&((lif_layer *)layer)->gaps);
}

const hc_layer_type hc_lif_gap_layer = {
    .type = {"LIFGap", HC_LAYER, "LIF neurons with gap junctions, which arrive on channel 3.",
             sizeof(lif_layer), params, resolve, allocate, .initialize = initialize},
    .separate_channels = HC_GAP_CHANNEL + 1,
    .starts_silent = true,
    .prepare = measure_gaps,
    .activate = update,
};

bool hc_is_gap_junction(const hc_conn *conn) {
    return conn->channel == HC_GAP_CHANNEL && hc_layer_type_of(conn->post) == &hc_lif_gap_layer;
}
