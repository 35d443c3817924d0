#include "column/interface/generators.h"
#include "column/interface/layer.h"

// The largest float as PetaVision prints it here.
#define NEVER 3.40282e38

typedef struct {
    hc_layer layer;
    bool spikes;
    float background_rate, foreground_rate, burst_rate, burst_length, recovery, dead_time;
    double begin, end;
    hc_tensor clocks; // the time since each neuron's last spike
    hc_generators generators;
    // A checkpoint holds the whole block of seeds, which counts the border, as one sequence. So it
    // is divided among the ranks in another way than the generators in use, which are its first.
    hc_generators stored;
} retina;

#define FIELD(member) HC_FIELD(retina, member)
#define IF_SPIKING .when = {"spikingFlag", HC_SET}

static const hc_param params[] = {
    HC_INCLUDE(hc_layer_head_params),
    {"spikingFlag", FIELD(spikes), .number = true, .help = "fire at random, not show the chance"},
    {"backgroundRate", FIELD(background_rate), .help = "the rate without a stimulus, in Hz"},
    {"foregroundRate", FIELD(foreground_rate), .number = 1,
     .help = "the rate that a stimulus of 1 adds"},
    {"beginStim", FIELD(begin), .help = "when the stimulus begins to count, in ms"},
    {"endStim", FIELD(end), .number = NEVER, .help = "when it stops; negative for never"},
    {"burstFreq", FIELD(burst_rate), .number = 1, .help = "the rate of bursts, in Hz"},
    {"burstDuration", FIELD(burst_length), .number = 1000,
     .help = "the length of a burst, in ms; 0 for a cosine"},
    {"refractoryPeriod", FIELD(recovery), .number = 5, IF_SPIKING,
     .help = "the time constant of the recovery from a spike"},
    {"absRefractoryPeriod", FIELD(dead_time), .number = 3, IF_SPIKING,
     .help = "the time after a spike in which there is no other"},
    HC_INCLUDE(hc_layer_output_params),
    HC_END,
};

static bool resolve(hc_object *object) {
    retina *self = (retina *)object;
    if (self->end < 0)
        self->end = NEVER;
    return true;
}

static void store_generators(hc_object *object) {
    hc_generators_copy(&((retina *)object)->generators, &((retina *)object)->stored);
}

static void fetch_generators(hc_object *object) {
    hc_generators_copy(&((retina *)object)->stored, &((retina *)object)->generators);
}

static bool allocate(hc_object *object) {
    retina *self = (retina *)object;
    hc_layer *layer = &self->layer;
    if (!self->spikes)
        return true;
    if (!hc_layer_add_field(layer, "_SinceLastSpike", &self->clocks) ||
        !hc_generators_create(&self->stored, object, layer->domain, layer->halo))
        return false;
    hc_state *state = hc_generators_declare(&self->stored, HC_STATE_INITIAL);
    self->generators = self->stored;
    if (!state || !hc_layer_has_halo(layer))
        return state != NULL;
    state->before_saving = store_generators;
    state->after_loading = fetch_generators;
    return hc_generators_create_from(&self->generators, object, layer->domain, (hc_point){.x = 0},
                                     self->stored.first_seed);
}

static bool initialize(hc_object *object) {
    retina *self = (retina *)object;
    const hc_layer *layer = &self->layer;
    if (!self->spikes)
        return true;
    hc_fill(hc_tensor_write(&self->clocks), hc_shape_size(layer->subdomain.shape),
            10 * self->dead_time);
    return true;
}

static float burst_factor(const retina *self, double time) {
    if (time < self->begin || time >= self->end)
        return 0;
    if (self->burst_length <= 0 || self->burst_rate == 0)
        return (float)cos(2 * M_PI * self->burst_rate * time / 1000);
    return fmod(time, 1000.0 / self->burst_rate) < self->burst_length ? 1 : 0;
}

static bool fires(const retina *self, float chance, float clock, hc_generator *generator) {
    if (clock < self->dead_time)
        return false;
    float draw = hc_fraction_of(hc_draw(generator));
    // Recovery only lowers the chance, so most draws need no exponential.
    return draw < chance && draw < chance * (1 - expf(-(clock - self->dead_time) / self->recovery));
}

// Replaces the chances in the row's activity by spikes.
static void draw_spikes(const retina *self, const hc_row *row) {
    float dt = (float)self->layer.object.column->dt;
    float *clocks = hc_writable_row_in(&self->clocks, row);
    hc_generator *generators = hc_generators_at(&self->generators, row->element, row->z, row->y, 0);
    for (int64_t i = 0; i < row->count; i++) {
        bool spike = fires(self, row->activity[i], clocks[i] + dt, &generators[i]);
        row->activity[i] = spike;
        clocks[i] = spike ? 0 : clocks[i] + dt;
    }
}

static void activate(const hc_layer *layer, const hc_row *row) {
    const retina *self = (const retina *)layer;
    const hc_column *column = layer->object.column;
    float background = (float)fmin(1, column->dt * self->background_rate / 1000);
    float foreground = (float)fmin(1, column->dt * self->foreground_rate / 1000);
    hc_fill(row->activity, row->count, background);
    if (row->drive)
        row->kernels->add_scaled(row->count, foreground * burst_factor(self, column->time),
                                 row->drive, row->activity);
    if (self->spikes)
        draw_spikes(self, row);
}

const hc_layer_type hc_retina = {
    .type = {"Retina", HC_LAYER, "Turns its input into random spikes, or into their chance.",
             sizeof(retina), params, resolve, allocate, .initialize = initialize},
    .takes_input = true,
    .activate = activate,
};
