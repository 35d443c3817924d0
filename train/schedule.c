#include "train/schedule.h"

enum { STEPS, COSINE, POLYNOMIAL };

static const hc_choice kinds[] = {
    {"steps", STEPS}, {"cosine", COSINE}, {"polynomial", POLYNOMIAL}, {NULL, 0}};

#define FIELD(member) HC_FIELD(hc_schedule, member)

const hc_param hc_schedule_params[] = {
    {"learningRate", FIELD(rate), .number = 0.001, HC_AT_LEAST(0), .flags = HC_CHANGEABLE,
     .help = "the rate after warm-up"},
    {"warmupSteps", FIELD(warmup_steps), HC_AT_LEAST(0), .help = "steps over which the rate rises"},
    {"warmupEpochs", FIELD(warmup_epochs), HC_AT_LEAST(0), .help = "the same in epochs"},
    {"warmupFrom", FIELD(warmup_from), HC_AT_LEAST(0), .help = "the rate that it rises from"},
    {"schedule", FIELD(kind), .choices = kinds, .text = "steps",
     .help = "how the rate falls after warm-up: at decaySteps, or smoothly to finalRate"},
    {"decaySteps", FIELD(decay_steps), HC_AT_LEAST(0),
     .help = "steps after which the rate changes"},
    {"decayEpochs", FIELD(decay_epochs), HC_AT_LEAST(0), .help = "the same in epochs"},
    {"decayFactors", FIELD(decay_factors), HC_AT_LEAST(0),
     .help = "the multiple of learningRate after each of those"},
    {"scheduleSteps", FIELD(length_steps), HC_AT_LEAST(0),
     .help = "the step after which a smooth decay has ended; 0 for the end of the run"},
    {"scheduleEpochs", FIELD(length_epochs), HC_AT_LEAST(0), .help = "the same in epochs"},
    {"finalRate", FIELD(final_rate), HC_AT_LEAST(0), .help = "the rate that it ends at"},
    {"decayPower", FIELD(power), .number = 1, HC_ABOVE(0),
     .when = {"schedule", HC_EQUAL_TO, "polynomial"}, .help = "the polynomial's exponent"},
    HC_END,
};

static bool check_kind(const hc_schedule *schedule, const hc_object *owner) {
    if (schedule->kind != STEPS)
        return schedule->decay_factors.count == 0 ||
               hc_fail_at(owner, "decayFactors",
                          "decayFactors needs schedule = \"steps\", but schedule is \"%s\"",
                          hc_choice_word(kinds, schedule->kind));
    const char *smooth = schedule->length_steps > 0    ? "scheduleSteps"
                         : schedule->length_epochs > 0 ? "scheduleEpochs"
                         : schedule->final_rate > 0    ? "finalRate"
                                                       : NULL;
    return !smooth ||
           hc_fail_at(owner, smooth, "%s needs schedule = \"cosine\" or \"polynomial\"", smooth);
}

bool hc_schedule_resolve(const hc_schedule *schedule, const hc_object *owner) {
    bool in_epochs = schedule->decay_epochs.count > 0;
    if (schedule->warmup_steps > 0 && schedule->warmup_epochs > 0)
        return hc_fail_at(owner, "warmupEpochs", "give warmupSteps or warmupEpochs, not both");
    if (in_epochs && schedule->decay_steps.count > 0)
        return hc_fail_at(owner, "decayEpochs", "give decaySteps or decayEpochs, not both");
    if (schedule->length_steps > 0 && schedule->length_epochs > 0)
        return hc_fail_at(owner, "scheduleEpochs",
                          "give scheduleSteps or scheduleEpochs, not both");
    int count = schedule->decay_steps.count + schedule->decay_epochs.count;
    if (count != schedule->decay_factors.count)
        return hc_fail_at(owner, "decayFactors", "%s has %d values, but decayFactors has %d",
                          in_epochs ? "decayEpochs" : "decaySteps", count,
                          schedule->decay_factors.count);
    return check_kind(schedule, owner);
}

// An epoch that ends within a batch ends with that batch's step.
static double step_after(const hc_schedule *schedule, double epochs) {
    return ceil(epochs * schedule->steps_per_epoch + schedule->epoch_origin - 1e-9);
}

static double end_of_warmup(const hc_schedule *schedule) {
    return schedule->warmup_epochs > 0 ? step_after(schedule, schedule->warmup_epochs)
                                       : schedule->warmup_steps;
}

static double end_of_decay(const hc_schedule *schedule, const hc_column *column, int most_epochs) {
    if (schedule->length_steps > 0)
        return schedule->length_steps;
    if (schedule->length_epochs > 0)
        return step_after(schedule, schedule->length_epochs);
    return fmin(hc_column_length(column),
                most_epochs > 0 ? step_after(schedule, most_epochs) : INFINITY);
}

bool hc_schedule_fit(hc_schedule *schedule, const hc_object *owner, const hc_epochs *epochs,
                     int most_epochs) {
    const char *in_epochs = most_epochs > 0                    ? "maxEpochs"
                            : schedule->warmup_epochs > 0      ? "warmupEpochs"
                            : schedule->decay_epochs.count > 0 ? "decayEpochs"
                            : schedule->length_epochs > 0      ? "scheduleEpochs"
                                                               : NULL;
    if (in_epochs && epochs->samples == 0)
        return hc_fail_at(owner, in_epochs,
                          "%s needs an NpyLayer or TFRecordLayer that moves through its samples",
                          in_epochs);
    int batch = owner->column->shape.nb;
    schedule->steps_per_epoch = (double)(epochs->samples * epochs->steps_per_batch) / batch;
    schedule->epoch_origin = -(double)(epochs->position_offset * epochs->steps_per_batch) / batch;
    schedule->last_step = end_of_decay(schedule, owner->column, most_epochs);
    return schedule->kind == STEPS || isfinite(schedule->last_step) ||
           hc_fail_at(owner, "schedule",
                      "schedule = \"%s\" needs an end; give scheduleSteps, scheduleEpochs, "
                      "maxEpochs or the column's stopTime",
                      hc_choice_word(kinds, schedule->kind));
}

static double stepped_rate(const hc_schedule *schedule, double now) {
    double factor = 1;
    for (int i = 0; i < schedule->decay_factors.count; i++)
        if (now > (schedule->decay_steps.count > 0
                       ? schedule->decay_steps.values[i]
                       : step_after(schedule, schedule->decay_epochs.values[i])))
            factor = schedule->decay_factors.values[i];
    return schedule->rate * factor;
}

// As PyTorch's CosineAnnealingLR and PolynomialLR, the first step of the decay has the full rate.
static double smooth_rate(const hc_schedule *schedule, double steps_done, double steps) {
    double done = steps_done < steps ? steps_done / steps : 1;
    double left =
        schedule->kind == COSINE ? (1 + cos(M_PI * done)) / 2 : pow(1 - done, schedule->power);
    return schedule->final_rate + (schedule->rate - schedule->final_rate) * left;
}

double hc_learning_rate(const hc_schedule *schedule, int64_t step) {
    double now = (double)step, warmup = end_of_warmup(schedule);
    double start = schedule->warmup_epochs > 0 ? schedule->epoch_origin : 0;
    if (now <= warmup)
        return schedule->warmup_from +
               (schedule->rate - schedule->warmup_from) * (now - start) / (warmup - start);
    return schedule->kind == STEPS
               ? stepped_rate(schedule, now)
               : smooth_rate(schedule, fmax(0, now - 1 - warmup), schedule->last_step - warmup);
}
