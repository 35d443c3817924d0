// Makes a display period one step of length 1. Step k shows what the end of period k would show
// once all had settled, so whatever depends on the course of a period is refused.
#include "app/accelerate/conversion.h"

#include "app/accelerate/dependence.h"
#include "base/text.h"
#include "connections/hebbian.h"
#include "layers/input/frames/jitter.h"
#include "layers/input/input.h"

// The layer types whose activity follows from the present values of their sources.
static const char MEMORYLESS[] =
    "HyPerLayer ANNLayer ConstantLayer ActivationLayer ANNErrorLayer ANNSquaredLayer "
    "PtwiseProductLayer PtwiseQuotientLayer FirmThresholdCostLayer DependentFirmThresholdCostLayer "
    "MaskLayer CloneVLayer RescaleLayer BackgroundLayer BinningLayer InputRegionLayer "
    "FilenameParsingLayer";
// Those that draw random numbers at each update as well.
static const char RANDOM[] = "GaussianNoiseLayer DropoutLayer RotateLayer ScaleXLayer ScaleYLayer";

// Times are sums of dt, and so a little off.
static const double SLACK = 1e-6;

bool hc_find_period(hc_conversion *c) {
    const hc_layer *first = NULL;
    HC_EACH (const hc_layer, layer, c->old->layers) {
        if (!hc_as_input(layer) || isinf(layer->period))
            continue;
        if (first && layer->period != first->period)
            return hc_fail_at(&layer->object, "displayPeriod",
                              "it changes every %g and %s every %g, but all inputs need one "
                              "displayPeriod, which becomes a step",
                              layer->period, first->object.name, first->period);
        first = layer;
    }
    c->period = first ? first->period : c->old->stop_time;
    if (c->period < 2 * c->old->dt || c->period >= HC_INFINITY)
        return hc_fail_at(first ? &first->object : &c->old->object,
                          first ? "displayPeriod" : "stopTime",
                          "an input is shown for %s, so there is no period in which a code settles",
                          c->period >= HC_INFINITY ? "ever" : "one step at most");
    return hc_buffer_format(c->notes, "%s of %g is one step, and all times are in such steps.\n",
                            first ? "A display period" : "The run's time", c->period);
}

// The step that stands for the period in which a time lies.
static double step_at(const hc_conversion *c, double time) {
    return ceil(time / c->period - SLACK) + 0.0; // the sum makes -0 into 0
}

static double steps_between(const hc_conversion *c, double interval) {
    return interval < 0 ? interval : fmax(1, interval / c->period);
}

static double whole_steps_between(const hc_conversion *c, double steps) {
    return round(steps_between(c, steps * c->old->dt));
}

static const struct {
    const char *param;
    double (*convert)(const hc_conversion *c, double time);
} times[] = {{"stopTime", step_at},
             {"initialWriteTime", step_at},
             {"initialWeightUpdateTime", step_at},
             {"writeStep", steps_between},
             {"progressInterval", steps_between},
             {"weightUpdatePeriod", steps_between},
             {"checkpointWriteTimeInterval", steps_between},
             {"checkpointWriteStepInterval", whole_steps_between},
             {"delay", hc_new_delay}};

static bool convert_setting(const hc_conversion *c, hc_setting *setting,
                            double (*convert)(const hc_conversion *c, double time)) {
    hc_array old = setting->numbers;
    double *values = hc_pool_alloc(c->document->pool, old.count + 1, sizeof *values);
    for (int i = 0; values && i < old.count; i++)
        values[i] = old.values[i] >= 0.999 * HC_INFINITY ? HC_INFINITY : convert(c, old.values[i]);
    setting->numbers.values = values;
    return values != NULL;
}

// The trigger, followed to the layer that sets its pace.
static hc_trigger root_of(hc_trigger trigger) {
    const hc_layer *layer = trigger.layer;
    if (!layer || !layer->trigger.layer || layer->trigger_behavior != HC_UPDATE_ON_TRIGGER)
        return trigger;
    return (hc_trigger){layer->root_trigger.layer, trigger.offset + layer->root_trigger.offset};
}

// How long before the start of the next period something happens that is `offset` ahead of the
// input: from one step, for the last step of a period, to a whole period, for the first.
static double lead_of(const hc_conversion *c, double offset) {
    return offset + c->period - step_at(c, offset) * c->period;
}

static bool is_late(const hc_conversion *c, double offset) {
    return lead_of(c, offset) <= c->period / 2;
}

static bool feeds_a_code(const hc_conversion *c, const hc_layer *layer) {
    HC_EACH (const hc_loop, loop, c->loops)
        if (hc_depends_on(loop->code, layer))
            return true;
    return false;
}

// Whether a layer has its final value in the first step of a period.
static bool settles_at_once(const hc_conversion *c, const hc_layer *layer) {
    if (hc_is_lca_layer(layer))
        return false;
    HC_EACH (const hc_conn, conn, layer->inputs)
        for (int i = 0; i < conn->delay.count; i++)
            if (hc_new_delay(c, conn->delay.values[i]) != step_at(c, conn->delay.values[i]))
                return false;
    const hc_layer *source;
    for (int i = 0; (source = hc_source_layer(layer, i)); i++) {
        bool is_constant = source->period == 0 || source->unchanging;
        if (!is_constant && (source->phase >= layer->phase || !settles_at_once(c, source)))
            return false;
    }
    return true;
}

static bool check_layer_trigger(const hc_conversion *c, const hc_layer *layer) {
    const hc_object *object = &layer->object;
    bool is_paced = layer->trigger.layer && layer->trigger_behavior == HC_UPDATE_ON_TRIGGER &&
                    layer->root_trigger.layer->period > c->old->dt;
    if (layer->reset_source)
        return hc_fail_at(object, "triggerBehavior", "it would be reset in every step");
    if (!is_paced)
        return !hc_is_one_of(object, RANDOM) || !feeds_a_code(c, layer) ||
               hc_fail_at(object, NULL,
                          "it gives a code new random values in every step; let the input "
                          "trigger it");
    double offset = layer->root_trigger.offset;
    bool is_first_step = lead_of(c, offset) > c->period - c->old->dt / 2;
    return (is_first_step ? settles_at_once(c, layer)
                          : is_late(c, offset) && !feeds_a_code(c, layer)) ||
           hc_fail_at(object, "triggerOffset",
                      "its trigger makes it hold values that have not settled, or that belong to "
                      "the input before; remove triggerLayerName to have it follow its sources");
}

// An interval in timesteps draws at those loads whose step it divides. That is every so many
// loads, as it is after the conversion, or else never.
static void convert_jitter(hc_conversion *c, const hc_object *input) {
    const hc_binding *unit = hc_find_binding(input, "jitterChangeIntervalUnit");
    if (!unit || !hc_is_among_words(hc_bound_text(unit), "timestep"))
        return;
    int64_t interval = (int64_t)hc_number_of(input, "jitterChangeInterval", 1);
    int64_t steps = llrint(c->period / c->old->dt);
    if (hc_jitter_misses_loads(steps, interval))
        hc_change_number(c, input, "jitterChangeInterval", INT32_MAX);
    else if ((steps - 1) % interval != 0)
        hc_buffer_format(c->notes, "The jitter of %s changes as often, but at other inputs.\n",
                         input->name);
}

static bool convert_layer(hc_conversion *c, const hc_layer *layer) {
    const hc_object *object = &layer->object;
    if (hc_is_lca_layer(layer))
        return true;
    if (hc_as_input(layer)) {
        if (hc_is_given(object, "displayPeriod") && !isinf(layer->period)) {
            hc_change_number(c, object, "displayPeriod", 1);
            convert_jitter(c, object);
        }
        return true;
    }
    if (!hc_is_one_of(object, MEMORYLESS) && !hc_is_one_of(object, RANDOM))
        return hc_fail_at(object, NULL,
                          "a %s depends on the steps of a period, which would all become one",
                          object->type->keyword);
    if (layer->potential_owner && hc_is_lca_layer(layer->potential_owner))
        return hc_fail_at(object, "originalLayerName",
                          "it shows the V of %s, and a solved code has none; an IdentConn copies "
                          "the activity",
                          layer->potential_owner->object.name);
    return check_layer_trigger(c, layer);
}

static bool check_delay(const hc_conversion *c, const hc_conn *conn) {
    return conn->channel < 0 || hc_new_delay(c, conn->delay.values[0]) == 0 ||
           !hc_depends_on(conn->pre, conn->post) ||
           hc_fail_at(&conn->object, "delay",
                      "it delays a loop by a display period or more, so that cannot settle");
}

static bool check_learning(hc_conversion *c, const hc_conn *conn) {
    const hc_object *object = &conn->object;
    if (!hc_find_binding(object, "dWMax"))
        return true;
    const hc_hebbian *rule = ((const hc_weighted_conn *)conn)->rule;
    hc_trigger trigger = root_of(rule->trigger);
    double period = trigger.layer ? trigger.layer->period : rule->period;
    if (period > c->old->stop_time)
        return true;
    if (period < c->period / 2 || fabs(remainder(period, c->period)) > SLACK * c->period)
        return hc_fail_at(object, trigger.layer ? "triggerLayerName" : "weightUpdatePeriod",
                          "it learns every %g, which is no whole number of display periods of %g",
                          period, c->period);
    if (!is_late(c, trigger.layer ? trigger.offset : c->old->dt - rule->first_time))
        hc_buffer_format(c->notes,
                         "%s learns from the solved code, where it learned early in a period.\n",
                         object->name);
    return true;
}

// A layer that updates in every step fires a trigger at any offset. One that updates only once
// never fires one that is ahead of it.
static void convert_offset(const hc_conversion *c, const hc_object *object) {
    hc_trigger trigger = {(hc_layer *)hc_layer_of(object, "triggerLayerName"),
                          hc_number_of(object, "triggerOffset", 0)};
    if (trigger.layer && trigger.offset != 0 && isinf(root_of(trigger).layer->period))
        hc_change_number(c, object, "triggerOffset", step_at(c, trigger.offset));
    else
        hc_group_remove(hc_new_group(c, object), "triggerOffset");
}

bool hc_convert_times(hc_conversion *c, const hc_object *object) {
    hc_group *group = hc_new_group(c, object);
    for (int i = 0; i < HC_COUNT(times); i++) {
        hc_setting *setting = hc_find_setting(group->settings, times[i].param);
        if (setting && !convert_setting(c, setting, times[i].convert))
            return false;
    }
    convert_offset(c, object);
    switch (object->type->family) {
    case HC_COLUMN:
        hc_group_remove(group, "dt");
        return true;
    case HC_LAYER:
        return convert_layer(c, (const hc_layer *)object);
    case HC_CONNECTION:
        return check_delay(c, (const hc_conn *)object) &&
               check_learning(c, (const hc_conn *)object);
    case HC_PROBE:
        return true;
    default:
        return hc_fail_at(object, NULL, "it trains in every step of a period");
    }
}
