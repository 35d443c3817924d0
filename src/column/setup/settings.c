// The parameters of the HyPerCol group.
#include "column/interface/column.h"

#include "base/limits.h"
#include "base/path.h"
#include "base/text.h"

const hc_param hc_initial_state_params[] = {
    {"initializeFromCheckpointFlag", HC_FIELD(hc_object, initialize_from_checkpoint),
     .help = "start from the state in the column's initializeFromCheckpointDir"},
    HC_END,
};

static const hc_choice trigger_modes[] = {
    {"step", HC_BY_STEP}, {"time", HC_BY_TIME}, {"clock", HC_BY_CLOCK}, {NULL, 0}};

static const hc_choice clock_units[] = {{"seconds", 1},  {"second", 1},  {"sec", 1},   {"s", 1},
                                        {"minutes", 60}, {"minute", 60}, {"min", 60},  {"m", 60},
                                        {"hours", 3600}, {"hour", 3600}, {"hr", 3600}, {"h", 3600},
                                        {"days", 86400}, {"day", 86400}, {NULL, 0}};

#define FIELD(member) HC_FIELD(hc_column, checkpoints.member)
#define IF_PERIODIC .when = {"checkpointWrite", HC_SET}
#define IF_MODE(mode) .when = {"checkpointWriteTriggerMode", HC_EQUAL_TO, mode}

static const hc_param checkpoint_params[] = {
    {"verifyWrites", FIELD(verify), .number = true,
     .help = "read each checkpoint back before it counts"},
    {"checkpointWrite", FIELD(periodic), .help = "write checkpoints as the run goes"},
    {"checkpointWriteDir", FIELD(folder), .flags = HC_REQUIRED, IF_PERIODIC,
     .help = "the folder for them"},
    {"checkpointWriteTriggerMode", FIELD(trigger), .choices = trigger_modes, .text = "step",
     .flags = HC_ANY_CASE, IF_PERIODIC, .help = "what their interval is measured in"},
    {"checkpointWriteStepInterval", FIELD(step_interval), .number = 1, HC_AT_LEAST(1),
     IF_MODE("step"), .help = "steps between checkpoints"},
    {"checkpointWriteTimeInterval", FIELD(time_interval), .number = 1, IF_MODE("time"),
     .help = "simulated time between checkpoints"},
    {"checkpointWriteClockInterval", FIELD(clock_interval), .flags = HC_REQUIRED, IF_MODE("clock"),
     .help = "wall-clock time between checkpoints"},
    {"checkpointWriteClockUnit", FIELD(clock_unit), .choices = clock_units, .text = "seconds",
     .flags = HC_ANY_CASE, IF_MODE("clock"), .help = "the unit of that time"},
    {"checkpointIndexWidth", FIELD(index_width), .number = -1, HC_BETWEEN(-INFINITY, 100),
     IF_PERIODIC, .help = "digits in a checkpoint's name; negative for as many as the last has"},
    {"suppressNonplasticCheckpoints", FIELD(lean), IF_PERIODIC,
     .help = "leave out weights that do not learn"},
    {"deleteOlderCheckpoints", FIELD(delete_older), IF_PERIODIC,
     .help = "keep only the newest of those written since the program started"},
    {"numCheckpointsKept", FIELD(kept), .number = 1, HC_AT_LEAST(1),
     .when = {"deleteOlderCheckpoints", HC_SET}, .help = "how many"},
    {"lastCheckpointDir", FIELD(last_folder), .derived = "Last, in outputPath",
     .when = {"checkpointWrite", HC_UNSET},
     .help = "the folder for the final checkpoint; \"\" for none"},
    {"initializeFromCheckpointDir", FIELD(initial_folder), .text = "",
     .help = "a checkpoint for the groups that set initializeFromCheckpointFlag"},
    HC_END,
};

static const hc_param params[] = {
    {"dt", HC_FIELD(hc_column, dt), .number = 1, HC_ABOVE(0),
     .help = "the length of a step; all times are in this unit"},
    {"stopTime", HC_FIELD(hc_column, stop_time),
     .help = "when to stop; infinity runs until a signal"},
    {"progressInterval", HC_FIELD(hc_column, progress_interval), .number = 1,
     .help = "the least time between progress lines"},
    {"writeProgressToErr", HC_FIELD(hc_column, progress_to_error),
     .help = "send progress to standard error"},
    {"printParamsFilename", HC_FIELD(hc_column, params_name), .text = "pv.params",
     .help = "the file in outputPath that gets the settings in effect"},
    {"randomSeed", HC_FIELD(hc_column, seed), .derived = "the clock",
     HC_BETWEEN(HC_SMALLEST_SEED, UINT32_MAX), .help = "the first seed of the random numbers"},
    {"nx", HC_FIELD(hc_column, shape.nx), .flags = HC_REQUIRED, HC_AT_LEAST(1),
     .help = "the width of a layer of scale 1"},
    {"ny", HC_FIELD(hc_column, shape.ny), .flags = HC_REQUIRED, HC_AT_LEAST(1),
     .help = "its height"},
    {"nz", HC_FIELD(hc_column, shape.nz), .number = 1, .flags = HC_PRINTED_IF_GIVEN, HC_AT_LEAST(1),
     .help = "its depth"},
    {"nbatch", HC_FIELD(hc_column, shape.nb), .number = 1, HC_BETWEEN(1, HC_LARGEST_BATCH),
     .help = "batch elements, over all ranks"},
    {"errorOnUnusedParam", HC_FIELD(hc_column, refuse_unused),
     .help = "refuse the run if a setting is never read"},
    {"errorOnNotANumber", HC_FIELD(hc_column, scans_every_step),
     .help = "scan each layer that updates for NaN, not only after a floating-point exception"},
    {"outputPath", HC_FIELD(hc_column, output_path), .text = "output",
     .help = "the folder for all output"},
    HC_INCLUDE(checkpoint_params),
    HC_END,
};

static bool resolve(hc_object *object) {
    hc_column *column = (hc_column *)object;
    column->shape.nf = 1;
    column->next_seed = column->seed;
    if (hc_is_empty(column->params_name))
        return hc_fail_at(object, "printParamsFilename", "printParamsFilename must name a file");
    if (!column->output_path)
        return hc_fail_at(object, "outputPath",
                          "outputPath cannot be NULL; \"\" is the working directory");
    if (hc_column_length(column) == 0)
        hc_warn_at(object, "stopTime", "stopTime = %g with dt = %g leaves no step to take",
                   column->stop_time, column->dt);
    if (column->checkpoints.periodic || hc_is_given(object, "lastCheckpointDir"))
        return true;
    column->checkpoints.last_folder =
        hc_pool_format(&column->pool, "%s", hc_path_join(column->output_path, "Last").text);
    return column->checkpoints.last_folder != NULL;
}

const hc_type hc_column_type = {
    .keyword = "HyPerCol",
    .family = HC_COLUMN,
    .help = "The first group of every file: sizes, time, output and checkpoints.",
    .size = sizeof(hc_column),
    .params = params,
    .resolve = resolve,
};
