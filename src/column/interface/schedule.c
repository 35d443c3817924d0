#include "column/interface/schedule.h"

#include "column/interface/column.h"

bool hc_is_on_beat(double time, double last, double period, double dt) {
    if (isinf(period))
        return fabs(time - last) < dt / 2;
    double periods = (time - last) / period;
    return fabs(periods - round(periods)) * period < dt / 2;
}

void hc_warn_unless_whole_steps(const hc_object *object, const char *param, double time) {
    double dt = object->column->dt, steps = time / dt;
    if (fabs(steps - nearbyint(steps)) > 1e-6)
        hc_warn_at(object, param,
                   "%s = %g is no multiple of dt = %g, and is rounded to whole steps", param, time,
                   dt);
}

const hc_param hc_output_time_params[] = {
    {"writeStep", HC_FIELD(hc_output_times, step), .like = "dt",
     .help = "time between frames of the output file; negative for no file"},
    {"initialWriteTime", HC_FIELD(hc_output_times, first), .when = {"writeStep", HC_NOT_NEGATIVE},
     .help = "time of the first frame"},
    HC_END,
};

void hc_output_times_resolve(const hc_object *owner, hc_output_times *times) {
    if (times->first < 0 && times->step > 0) {
        times->first += ceil(-times->first / times->step) * times->step;
        hc_warn_at(owner, "initialWriteTime", "initialWriteTime is negative, and becomes %g",
                   times->first);
    }
    times->next = times->first;
}

bool hc_output_is_due(hc_output_times *times, double time, double dt, double slack) {
    // A run that is resumed with more output than before does not make up for the frames it lacks.
    if (times->step > dt && times->next < time - 2 * dt)
        times->next += ceil((time - dt / 2 - times->next) / times->step) * times->step;
    if (time < times->next - slack)
        return false;
    times->next += times->step;
    return true;
}
