#include "probes/text.h"

#include "base/log.h"
#include "column/step/divergence.h"

// An energy oscillates if it keeps turning upwards, and its rises add up. Settling on a new input
// and an adaptive step make a few turns, or tiny ones. Rises are shares of the energy.
static const double LEAST_RISE = 0.002, MOST_COUNTED_RISE = 0.05, RISES_TO_WARN = 0.3;
enum { TURNS_TO_WARN = 8, LONGEST_PAUSE = 8 };

static const char ADVICE[] = "raise timeConstantTau, or lower baseMin, baseMax or dWMax";

// The recent course of one batch element's energy.
typedef struct {
    double last, rises;
    int64_t rise_step;
    int turns;
    bool has_fallen; // since the last rise
} course;

typedef struct {
    hc_text_probe text;
    hc_list terms;
    double first_energy;
    course *courses;
    bool has_oscillated;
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
    return true;
}

static bool allocate(hc_object *object) {
    energy_probe *self = (energy_probe *)object;
    self->courses = hc_pool_alloc(&object->column->pool, object->column->shape.nb, sizeof(course));
    return self->courses && hc_probe_text_allocate(&self->text, "time,index,energy\n");
}

static void watch_course(energy_probe *self, course *own, double energy) {
    const hc_object *object = &self->text.probe.object;
    const hc_column *column = object->column;
    if (column->step == column->input_step || column->step > own->rise_step + LONGEST_PAUSE)
        *own = (course){.last = energy, .rise_step = column->step};
    double rise = own->last == 0 ? 0 : (energy - own->last) / fabs(own->last);
    if (rise > LEAST_RISE)
        *own = (course){energy, own->rises + fmin(rise, MOST_COUNTED_RISE), column->step,
                        own->turns + own->has_fallen};
    own->has_fallen |= rise < 0;
    own->last = energy;
    if (own->turns < TURNS_TO_WARN || own->rises < RISES_TO_WARN || self->has_oscillated)
        return;
    hc_warn_and_keep("%s: %s: the energy oscillates at t = %g, so the code does not converge; %s",
                     object->where, object->name, column->time, ADVICE);
    self->has_oscillated = true;
}

static void evaluate(hc_probe *probe) {
    energy_probe *self = (energy_probe *)probe;
    for (int b = 0; b < probe->object.column->shape.nb; b++) {
        probe->values[b] = 0;
        HC_EACH (const hc_probe, term, self->terms)
            probe->values[b] += term->coefficient * term->values[b];
        hc_watch_for_runaway(&probe->object, "the energy", probe->values[b], &self->first_energy,
                             ADVICE);
        watch_course(self, &self->courses[b], probe->values[b]);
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
