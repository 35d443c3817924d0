// AdaptiveTimeScaleProbe, and the two types that slow the growth of its ceiling.
#include "column/interface/departure.h"
#include "probes/text.h"

// In the order of the checkpoint's file.
typedef struct {
    double step, energy, ceiling;
} time_scale;

typedef struct {
    hc_text_probe text;
    hc_probe *watched;
    bool names_fields;
    double first_ceiling, first_step, tau_factor, growth;
    double knee, knee_slope;
    double log_threshold, log_slope; // the slope is 1 for the other types
    time_scale *scales;
} time_scale_probe;

#define FIELD(member) HC_FIELD(time_scale_probe, member)

static const hc_param params[] = {
    {"targetName", FIELD(watched), .flags = HC_REQUIRED,
     .help = "the probe whose value should fall, usually a ColumnEnergyProbe"},
    HC_INCLUDE(hc_probe_text_params),
    {"writeTimeScaleFieldnames", FIELD(names_fields), .number = true,
     .when = {"textOutputFlag", HC_SET}, .help = "name the numbers in each line"},
    HC_INCLUDE(hc_probe_trigger_params),
    {"baseMax", FIELD(first_ceiling), .number = 1, .help = "the ceiling of the step after a reset"},
    {"baseMin", FIELD(first_step), .number = 1, .help = "the step after a reset"},
    {"tauFactor", FIELD(tau_factor), .number = 1,
     .help = "the share of the energy that a step aims to remove"},
    {"growthFactor", FIELD(growth), .number = 1,
     .help = "how much the ceiling grows when it is met"},
    HC_END,
};

static const hc_param knee_params[] = {
    HC_INCLUDE(params),
    {"kneeThresh", FIELD(knee), .number = 1, .help = "the ceiling from which it grows more slowly"},
    {"kneeSlope", FIELD(knee_slope), .number = 1,
     .help = "the share of the growth that then remains"},
    HC_END,
};

static const hc_param log_params[] = {
    HC_INCLUDE(params),
    {"logThresh", FIELD(log_threshold), .number = 1024,
     .help = "the ceiling at which the growth has been multiplied by logSlope"},
    {"logSlope", FIELD(log_slope), .number = 1, .help = "that factor"},
    HC_END,
};

// The watched probe is not resolved first, since it may well depend on this one's last step.
static bool resolve(hc_object *object) {
    time_scale_probe *self = (time_scale_probe *)object;
    if (!hc_find_binding(object, "kneeThresh"))
        self->knee = INFINITY;
    if (!hc_find_binding(object, "logSlope"))
        self->log_slope = 1;
    if (self->watched == &self->text.probe)
        return hc_fail_at(object, "targetName", "targetName names the probe itself");
    self->watched->is_remembered = true;
    return hc_probe_check_value(self->watched, object, "targetName");
}

static bool describe(const hc_state *state, int index, const void *numbers, hc_buffer *text) {
    const time_scale *scale = numbers;
    return hc_buffer_format(
        text,
        "batch index = %d\ntime = %g\ntimeScale = %g\ntimeScaleTrue = %g\ntimeScaleMax = %g\n",
        index, state->owner->column->time, scale->step, scale->energy, scale->ceiling);
}

static bool allocate(hc_object *object) {
    time_scale_probe *self = (time_scale_probe *)object;
    int batch = object->column->shape.nb;
    self->scales = hc_pool_alloc(&object->column->pool, batch, sizeof *self->scales);
    for (int b = 0; self->scales && b < batch; b++)
        self->scales[b] = (time_scale){self->first_step, -1, self->first_ceiling};
    return self->scales && hc_probe_text_allocate(&self->text, NULL) &&
           hc_declare(object, "_timescaleinfo",
                      (hc_state){.kind = HC_STATE_NUMBERS,
                                 .flags = HC_STATE_PER_ELEMENT,
                                 .data = self->scales,
                                 .number_type = HC_FLOAT64,
                                 .count = sizeof(time_scale) / sizeof(double),
                                 .describe = describe});
}

static bool restore(hc_object *object) {
    time_scale_probe *self = (time_scale_probe *)object;
    for (int b = 0; object->column->step > 0 && b < object->column->shape.nb; b++)
        self->text.probe.values[b] = self->scales[b].step;
    return true;
}

static double growth_at(const time_scale_probe *self, double ceiling) {
    double way = (ceiling - self->first_ceiling) / (self->log_threshold - self->first_ceiling);
    return self->growth * pow(self->log_slope, way); // a power of 1 is 1, even if that is NaN
}

static time_scale adapt(const time_scale_probe *self, time_scale old, double energy) {
    if (energy == old.energy)
        return old;
    if (energy > old.energy || energy <= 0 || old.energy <= 0)
        return (time_scale){self->first_step, energy, self->first_ceiling};
    double wanted = self->tau_factor * old.energy * old.step / (old.energy - energy);
    if (wanted < old.ceiling)
        return (time_scale){wanted, energy, old.ceiling};
    return (time_scale){old.ceiling, energy, old.ceiling * (1 + growth_at(self, old.ceiling))};
}

static void evaluate(hc_probe *probe) {
    time_scale_probe *self = (time_scale_probe *)probe;
    const hc_column *column = probe->object.column;
    bool resets =
        probe->trigger.layer ? hc_trigger_fires(probe->trigger, column->time) : column->step == 1;
    for (int b = 0; b < column->shape.nb; b++) {
        time_scale old = self->scales[b],
                   next = adapt(self, old, resets ? -1 : self->watched->values[b]);
        if (isnan(next.energy))
            hc_note_departure(&probe->object, "targetName", HC_DEPARTS_BY_NAN_ENERGY);
        if (next.ceiling > self->knee) {
            next.ceiling = old.ceiling + self->knee_slope * (next.ceiling - old.ceiling);
            next.step = fmin(next.step, next.ceiling);
        }
        self->scales[b] = next;
        probe->values[b] = next.step;
    }
}

static void report(hc_probe *probe) {
    const time_scale_probe *self = (time_scale_probe *)probe;
    const hc_column *column = probe->object.column;
    for (int b = 0; b < column->shape.nb; b++)
        hc_probe_print(&self->text, b,
                       self->names_fields ? "sim_time = %f\n\tbatch = %d, timeScale = %10.8f, "
                                            "timeScaleTrue = %10.8f, timeScaleMax = %10.8f"
                                          : "%f, %d, %10.8f, %10.8f, %10.8f",
                       column->time, b, self->scales[b].step, self->scales[b].energy,
                       self->scales[b].ceiling);
}

#define OPERATIONS                                                                                 \
    .stage = HC_BEFORE_LAYERS, .evaluate = evaluate, .report = report, .gives_time_scales = true

const hc_probe_type hc_adaptive_time_scale_probe = {
    .type = {"AdaptiveTimeScaleProbe", HC_PROBE,
             "Gives LCA layers a step for each batch element that grows while the energy falls.",
             sizeof(time_scale_probe), params, resolve, allocate, .restore = restore},
    OPERATIONS,
};

const hc_probe_type hc_knee_time_scale_probe = {
    .type = {"KneeTimeScaleProbe", HC_PROBE,
             "An AdaptiveTimeScaleProbe whose steps grow more slowly above a knee.",
             sizeof(time_scale_probe), knee_params, resolve, allocate, .restore = restore},
    OPERATIONS,
};

const hc_probe_type hc_log_time_scale_probe = {
    .type = {"LogTimeScaleProbe", HC_PROBE,
             "An AdaptiveTimeScaleProbe whose growth changes smoothly with the ceiling.",
             sizeof(time_scale_probe), log_params, resolve, allocate, .restore = restore},
    OPERATIONS,
};
