// The learning rate over the steps of a run: a warm-up, and then a decay.
#ifndef HC_TRAIN_SCHEDULE_H
#define HC_TRAIN_SCHEDULE_H

#include "train/epochs.h"

typedef struct {
    int kind;
    double rate, warmup_steps, warmup_epochs, warmup_from;
    hc_array decay_steps, decay_epochs, decay_factors;
    double length_steps, length_epochs, final_rate, power;

    double steps_per_epoch;
    // The step from which epochs of this length count: 0, unless the data set has changed since the
    // run began.
    double epoch_origin;
    double last_step; // of a smooth decay
} hc_schedule;

extern const hc_param hc_schedule_params[];

bool hc_schedule_resolve(const hc_schedule *schedule, const hc_object *owner);
// Once the epochs have been counted. `most_epochs` is where the run ends at the latest, or 0.
bool hc_schedule_fit(hc_schedule *schedule, const hc_object *owner, const hc_epochs *epochs,
                     int most_epochs);
double hc_learning_rate(const hc_schedule *schedule, int64_t step);

#endif
