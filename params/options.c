#include "params/options.h"

#include "base/text.h"

#include <string.h>

enum { MOST_THREADS = 4096 };

hc_run_flags hc_flags_of(hc_options *o) {
    return (hc_run_flags){{
        {"-p", "ParamsFile", "FILE", "the params file (required)", .text = &o->params_file},
        {"--set", NULL, "G.P=V", "set parameter P of group G; may be repeated",
         .texts = &o->assignments},
        {"-o", "OutputPath", "DIR", "replaces outputPath", .text = &o->output_path},
        {"-s", "RandomSeed", "N", "replaces randomSeed", .seed = &o->seed},
        {"-w", "WorkingDirectory", "DIR", "enter DIR after opening the params and log",
         .text = &o->working_folder},
        {"-l", "LogFile", "FILE", "write the log to FILE", .text = &o->log_file},
        {"-t", "NumThreads", "[N]", "threads a rank (default: its share of cores)",
         .integer = &o->threads, .low = 1, .high = MOST_THREADS, .unit = " of threads",
         .value_is_optional = true},
        {"-columns", "NumColumns", "N", "ranks along x", .integer = &o->layout.size.x},
        {"-rows", "NumRows", "N", "ranks along y", .integer = &o->layout.size.y},
        {"-planes", "NumPlanes", "N", "ranks along z", .integer = &o->layout.size.z},
        {"-batchwidth", "BatchWidth", "N", "ranks along the batch", .integer = &o->layout.size.b},
        {NULL, "CheckpointCellNumColumns", "", "ranks along x in one I/O block",
         .integer = &o->layout.cell.x},
        {NULL, "CheckpointCellNumRows", "", "ranks along y in one I/O block",
         .integer = &o->layout.cell.y},
        {NULL, "CheckpointCellNumPlanes", "", "ranks along z in one I/O block",
         .integer = &o->layout.cell.z},
        {NULL, "CheckpointCellBatchDimension", "", "batch slices in one I/O block",
         .integer = &o->layout.cell.b},
        {"-r", "Restart", "", "resume from the newest sound checkpoint", .is_set = &o->restart},
        {"-c", "CheckpointReadDirectory", "DIR", "resume from this checkpoint",
         .text = &o->checkpoint},
        {"--resume-flag", "ResumeFlag", "FILE", "resume if FILE exists; checkpoints create it",
         .text = &o->resume_flag},
        {"--max-time", "MaxTime", "TIME", "checkpoint and stop within 90s, 30m, 1:30:00",
         .seconds = &o->max_seconds},
        {"-instances", "NumInstances", "N", "split the ranks into N independent columns",
         .integer = &o->instances},
        {"--stage", "StageTo", "DIR", "first copy the inputs to DIR on each node",
         .text = &o->stage_folder},
        {"--shards", "StageShards", "", "each I/O block reads only its shard of the data",
         .is_set = &o->shards},
        {"--start-flag", "StartFlag", "FILE", "get ready, and wait for hypercol release",
         .text = &o->start_flag},
        {"--start-timeout", "StartTimeout", "TIME", "give up that wait after TIME (default 1h)",
         .seconds = &o->start_timeout},
        {"--mllog", "MLPerfLog", "", "write an MLPerf log, as instances always do",
         .is_set = &o->mllog},
        {"--submission", "Submission", "KEY=V", "log submission_KEY in it; may be repeated",
         .texts = &o->submission},
        {"-n", "DryRun", "", "check and print the params, and stop", .is_set = &o->dry_run},
        {"-d", "GPUDevices", "LIST", "accepted; this build runs on the CPU", .text = &o->devices},
        {"-shuffle", "ShuffleParamGroups", "N", "permute the groups, for testing",
         .seed = &o->shuffle},
        {"--profile", "Profile", "", "print the time that each group took", .is_set = &o->profile},
        {"--require-return", "RequireReturn", "", "wait for a line on standard input first",
         .is_set = &o->require_return},
        {"--", "ScriptArgument", "ARG...", "all that follows goes to a Lua script",
         .texts = &o->script_arguments},
    }};
}

static bool is_given(const hc_flag *flag) {
    return (flag->is_set && *flag->is_set) || (flag->text && *flag->text) ||
           (flag->integer && *flag->integer != 0) || (flag->seed && *flag->seed != 0) ||
           (flag->seconds && *flag->seconds > 0) || (flag->texts && flag->texts->count > 0);
}

bool hc_allow_options(hc_options *options, const char *taken, const char *taker) {
    hc_run_flags flags = hc_flags_of(options);
    for (const hc_flag *flag = flags.table; hc_is_flag(flag); flag++) {
        const char *name = flag->name ? flag->name : flag->key;
        if (is_given(flag) && !hc_is_among_words(name, taken))
            return hc_fail("%s does not take %s", taker, name);
    }
    return true;
}

static bool check_submission(const char *assignment) {
    static const char *const keys[] = {"org=", "platform=", "division=", "status=", "benchmark="};
    for (int i = 0; i < HC_COUNT(keys); i++)
        if (hc_starts_with(assignment, keys[i]))
            return true;
    return hc_fail("--submission (Submission) is \"%s\", but takes org, platform, division, status "
                   "or benchmark, then = and a value",
                   assignment);
}

static bool check_campaign(const hc_options *options, int ranks) {
    int instances = options->instances;
    if (instances < 0 || (instances > 0 && ranks % instances != 0))
        return hc_fail(
            "-instances (NumInstances) is %d, which does not divide the number of ranks, "
            "%d; use mpiexec -n with a multiple of it",
            instances, ranks);
    if (instances > 0 && options->checkpoint)
        return hc_fail("-c names one checkpoint, but each instance has its own; use -r, or "
                       "initializeFromCheckpointDir to start all from one");
    if (options->start_timeout > 0 && !options->start_flag)
        return hc_fail("--start-timeout (StartTimeout) needs --start-flag (StartFlag)");
    HC_EACH (const char, assignment, options->submission)
        if (!check_submission(assignment))
            return false;
    return true;
}

bool hc_check_options(const hc_options *options, int ranks) {
    if (!options->params_file)
        return hc_fail("no params file is given: use -p FILE, or ParamsFile in a config file "
                       "(--help says more)");
    if (options->restart && options->checkpoint)
        return hc_fail("give -r (Restart) or -c (CheckpointReadDirectory), not both");
    return check_campaign(options, ranks);
}

bool hc_describe_options(hc_buffer *text) {
    bool ok = hc_buffer_format(text, "  %-21s %-28s\n", "flag", "config key");
    hc_run_flags flags = hc_flags_of(&(hc_options){0});
    for (const hc_flag *flag = flags.table; ok && hc_is_flag(flag); flag++) {
        const char *name = flag->name ? flag->name : "";
        ok = hc_buffer_format(text, "  %s %-*s %-28s %s\n", name, 20 - (int)strlen(name),
                              flag->placeholder, flag->key ? flag->key : "", flag->help);
    }
    return ok;
}
