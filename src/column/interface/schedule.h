// When things happen: periods and output times.
#ifndef HC_COLUMN_INTERFACE_SCHEDULE_H
#define HC_COLUMN_INTERFACE_SCHEDULE_H

#include "column/interface/object.h"

// Whether `time` is within half a step of `last` plus a whole number of periods.
bool hc_is_on_beat(double time, double last, double period, double dt);
// Warns if a period or an offset is no multiple of dt.
void hc_warn_unless_whole_steps(const hc_object *object, const char *param, double time);

typedef struct {
    double step, first, next;
} hc_output_times;

extern const hc_param hc_output_time_params[];

void hc_output_times_resolve(const hc_object *owner, hc_output_times *times);
// If output is due no later than `slack` after `time`, moves on to the next and returns true.
bool hc_output_is_due(hc_output_times *times, double time, double dt, double slack);

#endif
