#include "params/options.h"

#include "base/log.h"
#include "base/text.h"
#include "params/lookalikes.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_THREADS = 4096 };

typedef enum { SWITCH, TEXT, COUNT, SEED, THREADS, DURATION, ASSIGNMENT } option_kind;

struct hc_option {
    const char *flag, *key, *placeholder;
    option_kind kind;
    size_t offset;
    const char *help;
};

#define AT(member) offsetof(hc_options, member)

static const hc_option table[] = {
    {"-p", "ParamsFile", "FILE", TEXT, AT(params_file), "the params file (required)"},
    {"--set", NULL, "G.P=V", ASSIGNMENT, AT(assignments),
     "set parameter P of group G; may be repeated"},
    {"-o", "OutputPath", "DIR", TEXT, AT(output_path), "replaces outputPath"},
    {"-s", "RandomSeed", "N", SEED, AT(seed), "replaces randomSeed"},
    {"-w", "WorkingDirectory", "DIR", TEXT, AT(working_folder),
     "enter DIR after opening the params and log"},
    {"-l", "LogFile", "FILE", TEXT, AT(log_file), "write the log to FILE"},
    {"-t", "NumThreads", "[N]", THREADS, AT(threads),
     "threads a rank (default: its share of cores)"},
    {"-columns", "NumColumns", "N", COUNT, AT(layout.size.x), "ranks along x"},
    {"-rows", "NumRows", "N", COUNT, AT(layout.size.y), "ranks along y"},
    {"-batchwidth", "BatchWidth", "N", COUNT, AT(layout.size.b), "ranks along the batch"},
    {NULL, "CheckpointCellNumColumns", "", COUNT, AT(layout.cell.x),
     "ranks along x in one I/O block"},
    {NULL, "CheckpointCellNumRows", "", COUNT, AT(layout.cell.y), "ranks along y in one I/O block"},
    {NULL, "CheckpointCellBatchDimension", "", COUNT, AT(layout.cell.b),
     "batch slices in one I/O block"},
    {"-r", "Restart", "", SWITCH, AT(restart), "resume from the newest sound checkpoint"},
    {"-c", "CheckpointReadDirectory", "DIR", TEXT, AT(checkpoint), "resume from this checkpoint"},
    {"--max-time", "MaxTime", "TIME", DURATION, AT(max_seconds),
     "checkpoint and stop within 90s, 30m, 1:30:00"},
    {"-instances", "NumInstances", "N", COUNT, AT(instances),
     "split the ranks into N independent columns"},
    {"--stage", "StageTo", "DIR", TEXT, AT(stage_folder),
     "first copy the inputs to DIR on each node"},
    {"--shards", "StageShards", "", SWITCH, AT(shards),
     "each I/O block reads only its shard of the data"},
    {"--start-flag", "StartFlag", "FILE", TEXT, AT(start_flag),
     "get ready, and wait for hypercol release"},
    {"--start-timeout", "StartTimeout", "TIME", DURATION, AT(start_timeout),
     "give up that wait after TIME (default 1h)"},
    {"--mllog", "MLPerfLog", "", SWITCH, AT(mllog), "write an MLPerf log, as instances always do"},
    {"--submission", "Submission", "KEY=V", ASSIGNMENT, AT(submission),
     "log submission_KEY in it; may be repeated"},
    {"-n", "DryRun", "", SWITCH, AT(dry_run), "check and print the params, and stop"},
    {"-d", "GPUDevices", "LIST", TEXT, AT(devices), "accepted; this build runs on the CPU"},
    {"-shuffle", "ShuffleParamGroups", "N", SEED, AT(shuffle), "permute the groups, for testing"},
    {"--profile", "Profile", "", SWITCH, AT(profile), "print the time that each group took"},
    {"--require-return", "RequireReturn", "", SWITCH, AT(require_return),
     "wait for a line on standard input first"},
    {"--", "ScriptArgument", "ARG...", ASSIGNMENT, AT(script_arguments),
     "all that follows goes to a Lua script"},
};

static bool parse_switch(const char *value, bool *on) {
    static const char *const words[] = {"false", "true", "f", "t", "0", "1"};
    for (int i = 0; i < HC_COUNT(words); i++) {
        if (strcasecmp(value, words[i]) == 0) {
            *on = i % 2;
            return true;
        }
    }
    return false;
}

// A number of seconds, a number with the unit s, m, h or d, or [D-]H:MM:SS or M:SS as Slurm prints.
static bool parse_duration(const char *value, double *seconds) {
    static const char units[] = "smhd";
    static const double unit_seconds[] = {1, 60, 3600, 86400};
    char *end;
    double days = 0, number = strtod(value, &end);
    if (end == value)
        return false;
    const char *unit = *end && !end[1] ? strchr(units, *end) : NULL;
    if (unit) {
        *seconds = number * unit_seconds[unit - units];
        return *seconds > 0 && isfinite(*seconds);
    }
    bool has_days = *end == '-';
    if (has_days) {
        days = number;
        number = strtod(end + 1, &end);
    }
    int colons = 0;
    for (; *end == ':' && end[1] >= '0' && end[1] <= '9'; colons++)
        number = 60 * number + strtod(end + 1, &end);
    *seconds = days * unit_seconds[3] + number;
    return *end == '\0' && (has_days ? colons == 2 : colons <= 2) && *seconds > 0 &&
           isfinite(*seconds);
}

bool hc_read_duration(const char *name, const char *value, double *seconds) {
    if (hc_parse_double(value, seconds) && *seconds > 0)
        hc_warn("%s %s means seconds, where Slurm's --time means minutes; write %ss or %sm", name,
                value, value, value);
    return parse_duration(value, seconds) ||
           hc_fail("%s is \"%s\", but takes a time such as 90s, 30m, 12h or 1:30:00", name, value);
}

static bool parse_within(const char *value, int base, int64_t low, int64_t high, int64_t *number) {
    return hc_parse_integer(value, base, number) && *number >= low && *number <= high;
}

// An empty value means that the option is not given.
static bool set_option(hc_options *options, const hc_option *option, const char *name,
                       const char *value) {
    void *field = (char *)options + option->offset;
    bool is_empty = hc_is_empty(value);
    int64_t number = 0;
    switch (option->kind) {
    case SWITCH:
        return parse_switch(is_empty ? "false" : value, field) ||
               hc_fail("%s is \"%s\", but takes true or false", name, value);
    case TEXT:
        *(const char **)field =
            is_empty ? NULL : hc_pool_format(&options->pool, "%s", is_empty ? "" : value);
        return is_empty || *(const char **)field;
    case COUNT:
        if (!is_empty && !parse_within(value, 10, INT_MIN, INT_MAX, &number))
            return hc_fail("%s is \"%s\", but takes a whole number", name, value);
        break;
    case THREADS:
        if (!is_empty && strcmp(value, "-") != 0 &&
            !parse_within(value, 10, 1, MOST_THREADS, &number))
            return hc_fail("%s is \"%s\", but takes a number of threads from 1 to %d", name, value,
                           MOST_THREADS);
        break;
    case SEED:
        // The flag takes C notation, the key only decimals.
        if (!is_empty && !parse_within(value, name == option->flag ? 0 : 10, 0, INT64_MAX, &number))
            return hc_fail("%s is \"%s\", but takes a whole number from 0 on", name, value);
        // As in PetaVision the low 32 bits count, but 0 would mean that no seed is given.
        if (number != 0 && (uint32_t)number == 0)
            return hc_fail("%s is %s, whose low 32 bits are 0; choose another", name, value);
        *(uint32_t *)field = (uint32_t)number;
        return true;
    case DURATION:
        *(double *)field = 0;
        return is_empty || hc_read_duration(name, value, field);
    case ASSIGNMENT: {
        char *kept = hc_pool_format(&options->pool, "%s", is_empty ? "" : value);
        return kept &&
               ((is_empty && name == option->key) || hc_list_add(&options->pool, field, kept));
    }
    }
    *(int *)field = (int)number;
    return true;
}

static const hc_option *find_flag(const char *flag) {
    hc_guess guess = {.word = flag};
    for (const hc_option *option = table; option < table + HC_COUNT(table); option++) {
        if (option->flag && strcmp(option->flag, flag) == 0)
            return option;
        if (option->flag && strlen(flag) > 2)
            hc_guess_offer(&guess, option->flag);
    }
    if (hc_starts_with_dash(flag))
        hc_error_set("\"%s\" starts with a dash, but a flag takes a plain hyphen (-)", flag);
    else if (flag[0] == '-')
        hc_error_set("unknown flag \"%s\"%s (--help lists them)", flag, hc_guess_hint(&guess));
    else
        hc_error_set("\"%s\" is no flag and follows none; a config file must come first, and a "
                     "script's arguments after --",
                     flag);
    return NULL;
}

bool hc_parse_flags(hc_options *options, int count, char **arguments) {
    bool seen[HC_COUNT(table)] = {false};
    for (int i = 0; i < count; i++) {
        const hc_option *option = find_flag(arguments[i]);
        if (!option)
            return false;
        if (seen[option - table] && option->kind != ASSIGNMENT)
            return hc_fail("%s is given twice", option->flag);
        seen[option - table] = true;
        if (option->offset == AT(script_arguments)) {
            options->script_arguments = (hc_list){0};
            while (++i < count)
                if (!set_option(options, option, option->flag, arguments[i]))
                    return false;
            break;
        }
        const char *value = "true";
        if (option->kind == THREADS)
            value = i + 1 < count && arguments[i + 1][0] != '-' ? arguments[++i] : "";
        else if (option->kind != SWITCH && i + 1 == count)
            return hc_fail("%s needs a value: %s %s", option->flag, option->flag,
                           option->placeholder);
        else if (option->kind != SWITCH)
            value = arguments[++i];
        if (!set_option(options, option, option->flag, value))
            return false;
    }
    return true;
}

const hc_option *hc_find_key(const char *key) {
    hc_guess guess = {.word = key};
    for (const hc_option *option = table; option < table + HC_COUNT(table); option++) {
        if (option->key && strcasecmp(option->key, key) == 0)
            return option;
        if (option->key)
            hc_guess_offer(&guess, option->key);
    }
    hc_error_set("unknown key \"%s\"%s", key, hc_guess_hint(&guess));
    return NULL;
}

bool hc_option_takes_text(const hc_option *option) {
    return option->kind == TEXT;
}

bool hc_set_key(hc_options *options, const hc_option *option, const char *value) {
    return set_option(options, option, option->key, value);
}

static bool is_given(const hc_options *options, const hc_option *option) {
    const void *field = (const char *)options + option->offset;
    switch (option->kind) {
    case SWITCH:
        return *(const bool *)field;
    case TEXT:
        return *(const char *const *)field != NULL;
    case DURATION:
        return *(const double *)field > 0;
    case ASSIGNMENT:
        return ((const hc_list *)field)->count > 0;
    default:
        return *(const int *)field != 0;
    }
}

bool hc_allow_options(const hc_options *options, const char *const *taken, const char *taker) {
    for (const hc_option *option = table; option < table + HC_COUNT(table); option++) {
        const char *name = option->flag ? option->flag : option->key, *const *other = taken;
        while (*other && strcmp(*other, name) != 0)
            other++;
        if (!*other && is_given(options, option))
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
    for (const hc_option *option = table; ok && option < table + HC_COUNT(table); option++) {
        const char *flag = option->flag ? option->flag : "";
        ok = hc_buffer_format(text, "  %s %-*s %-28s %s\n", flag, 20 - (int)strlen(flag),
                              option->placeholder, option->key ? option->key : "", option->help);
    }
    return ok;
}
