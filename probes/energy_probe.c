#include "probes/text.h"

// An energy this many times the first is no longer being minimised, whatever the input.
static const double RUNAWAY_FACTOR = 1e9;

typedef struct {
    hc_text_probe text;
    hc_list terms;
    double first_energy;
} energy_probe;

static const hc_param params[] = {
    HC_INCLUDE(hc_probe_text_params),
    HC_INCLUDE(hc_probe_trigger_params),
    HC_END,
};

static bool resolve(hc_object *object) {
    energy_probe *self = (energy_probe *)object;
    HC_EACH (hc_object, other, object->named_by) {
        hc_probe *term = other->type->family == HC_PROBE ? (hc_probe *)other : NULL;
        if (!term || term->energy != &self->text.probe)
            continue;
        term->needed_every_step = true;
        if (!hc_list_add(&object->column->pool, &self->terms, term))
            return false;
    }
    if (self->terms.count == 0)
        return hc_fail_at(object, NULL,
                          "it has no terms; give some norm probe energyProbe = \"%s\"",
                          object->name);
    hc_note_column_probe_departure(&self->text);
    return true;
}

static bool allocate(hc_object *object) {
    return hc_probe_text_allocate((hc_text_probe *)object, "time,index,energy\n");
}

static void watch(energy_probe *self, double energy) {
    if (self->first_energy == 0)
        self->first_energy = fabs(energy);
    if (!isfinite(energy) || fabs(energy) > RUNAWAY_FACTOR * fmax(1, self->first_energy))
        hc_report_blow_up(&self->text.probe.object, "the energy", energy,
                          "raise timeConstantTau, or lower baseMin, baseMax or dWMax");
}

static void evaluate(hc_probe *probe) {
    energy_probe *self = (energy_probe *)probe;
    for (int b = 0; b < probe->object.column->shape.nb; b++) {
        probe->values[b] = 0;
        HC_EACH (const hc_probe, term, self->terms)
            probe->values[b] += term->coefficient * term->values[b];
        watch(self, probe->values[b]);
    }
}

static void report(hc_probe *probe) {
    const hc_text_probe *text = (hc_text_probe *)probe;
    const hc_column *column = probe->object.column;
    if (!hc_column_probe_writes_now(probe))
        return;
    bool in_log = hc_probe_writes_to_log(text);
    for (int b = 0; b < column->shape.nb; b++)
        hc_probe_print(text, b, "%s%s%s%10f, %d, %10.9f", in_log ? "\"" : "",
                       in_log ? probe->object.name : "", in_log ? "\"," : "", column->time, b,
                       probe->values[b]);
}

const hc_probe_type hc_energy_probe = {
    .type = {"ColumnEnergyProbe", HC_PROBE, "The weighted sum of the probes that name it.",
             sizeof(energy_probe), params, resolve, .allocate = allocate},
    .stage = HC_AFTER_LEARNING,
    .evaluate = evaluate,
    .report = report,
    .sums_terms = true,
};
