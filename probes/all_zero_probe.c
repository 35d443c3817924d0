#include "base/log.h"
#include "probes/stats.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    hc_stats_probe stats;
    bool exits, exits_at_once;
    char offenders[HC_ERROR_SIZE / 2]; // of a failure that has not been announced
} all_zero_probe;

#define FIELD(member) HC_FIELD(all_zero_probe, member)

static const hc_param params[] = {
    HC_INCLUDE(hc_layer_probe_params),
    {"buffer", FIELD(stats.buffer), .choices = hc_stats_buffers, .text = "Activity",
     .flags = HC_ANY_CASE | HC_UNPRINTED, .help = "can only be the activity"},
    HC_INCLUDE(hc_stats_floor_params),
    {"immediateMPIAssembly", FIELD(stats.writes_at_once), .number = true, .flags = HC_FIXED,
     .help = "its lines are always written at once"},
    {"exitOnFailure", FIELD(exits), .number = true,
     .help = "write no final checkpoint after a failure; the run's status is 1 either way"},
    {"immediateExitOnFailure", FIELD(exits_at_once), .number = true,
     .when = {"exitOnFailure", HC_SET}, .help = "stop at the first failure"},
    HC_END,
};

static bool resolve(hc_object *object) {
    hc_stats_probe *stats = (hc_stats_probe *)object;
    return stats->buffer == HC_OF_ACTIVITY ||
           hc_fail_at(object, "buffer", "buffer can only be \"Activity\" here");
}

static void evaluate(hc_probe *probe) {
    all_zero_probe *self = (all_zero_probe *)probe;
    for (int b = 0; b < probe->object.column->shape.nb; b++) {
        hc_statistics all = hc_statistics_of(probe, b);
        size_t used = strlen(self->offenders);
        if (all.count > 0 || isnan(all.squares))
            snprintf(self->offenders + used, sizeof self->offenders - used,
                     "\n  batch element %d: %.0f beyond it, minimum %g, maximum %g%s", b, all.count,
                     all.least, all.greatest, isnan(all.squares) ? ", and NaN" : "");
    }
    probe->failures += self->offenders[0] != '\0';
}

static bool announce_failure(hc_column *column, void *context) {
    all_zero_probe *self = context;
    const hc_probe *probe = context;
    if (self->offenders[0] == '\0')
        return true;
    bool has_other_error = hc_error_pending();
    hc_object_error(&probe->object, NULL, "at t = %g, %s is not within nnzThreshold = %g of 0:%s",
                    column->time, probe->target->object.name, self->stats.floor, self->offenders);
    self->offenders[0] = '\0';
    if (!self->exits_at_once && !has_other_error)
        hc_log_error();
    return !self->exits_at_once;
}

static bool forbid_final_checkpoint(hc_column *column, void *context) {
    return ((const hc_probe *)context)->failures == 0 || hc_probes_have_passed(column);
}

static bool allocate(hc_object *object) {
    hc_probe *probe = (hc_probe *)object;
    return hc_probe_text_allocate((hc_text_probe *)object, NULL) &&
           hc_declare_number(object, "_failures", HC_INT64, &probe->failures, HC_STATE_OURS);
}

// Attached this late so that the layers' files get the failing step first.
static bool initialize(hc_object *object) {
    return hc_column_attach(object->column, HC_ON_OUTPUT, announce_failure, object) &&
           (!((all_zero_probe *)object)->exits ||
            hc_column_attach(object->column, HC_AFTER_LAST_STEP, forbid_final_checkpoint, object));
}

const hc_probe_type hc_all_zero_probe = {
    .type = {"RequireAllZeroActivityProbe", HC_PROBE,
             "A StatsProbe that fails the run if any activity is beyond nnzThreshold.",
             sizeof(all_zero_probe), params, resolve, allocate, .initialize = initialize},
    HC_STATS_OPERATIONS,
    .evaluate = evaluate,
};
