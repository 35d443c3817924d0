#include "app/commands.h"

#include "base/error.h"
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "io/mllog.h"
#include "params/flags.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// What an MLPerf log says of its run. Times are in seconds since 1970, and NaN for what has not
// happened. Of a resumed run, the first start and staging count, and the last stop.
typedef struct {
    double started, stopped, staging_started, staging_stopped;
    bool has_succeeded;
    bool was_queued; // it was not meant to start with the others
} log_summary;

static bool read_event(json_t *event, log_summary *summary) {
    const char *key, *status = "";
    double time;
    int was_queued = false;
    if (json_unpack(event, "{sF ss}", "time_ms", &time, "key", &key) != 0 || fabs(time) >= 1e15)
        return hc_fail("the event has no time_ms or no key");
    json_unpack(event, "{s{s?s s?b}}", "metadata", "status", &status, "queued", &was_queued);
    time /= 1e3;
    if (strcmp(key, "run_start") == 0 && isnan(summary->started)) {
        summary->started = time;
        summary->was_queued = was_queued;
    } else if (strcmp(key, "run_stop") == 0) {
        summary->stopped = time;
        summary->has_succeeded = strcmp(status, "success") == 0;
        return !summary->has_succeeded || time >= summary->started ||
               hc_fail("run_stop has no run_start before it");
    } else if (strcmp(key, "staging_start") == 0) {
        summary->staging_started = fmin(summary->staging_started, time);
    } else if (strcmp(key, "staging_stop") == 0) {
        summary->staging_stopped = fmin(summary->staging_stopped, time);
    }
    return true;
}

// A log may hold Latin-1 text, which Jansson would refuse.
static json_t *parse(const char *text) {
    json_t *valid = hc_json_text(text);
    json_t *event = json_loads(json_string_value(valid), JSON_DECODE_INT_AS_REAL, NULL);
    json_decref(valid);
    return event;
}

// Passes over lines that are no events, and warns of events that were cut short.
static bool summarise_log(const char *path, log_summary *summary) {
    *summary = (log_summary){NAN, NAN, NAN, NAN};
    HC_SCOPED(hc_buffer) text = {0};
    bool ok = hc_text_read(path, &text);
    char *cursor = text.data;
    int64_t number = 1;
    for (const char *line; ok && (line = hc_next_line(&cursor)); number++) {
        const char *mark = strstr(line, HC_MLLOG_MARK);
        json_t *event = mark ? parse(mark + strlen(HC_MLLOG_MARK)) : NULL;
        if (mark && !event)
            hc_warn("%s:%lld: left out, as it is cut short or no JSON", path, (long long)number);
        ok = !event || read_event(event, summary) ||
             hc_fail_in("%s:%lld: ", path, (long long)number);
        json_decref(event);
    }
    return ok;
}

typedef struct {
    hc_pool pool;
    hc_list real_paths, runs; // of the logs, and their log_summary
} campaign;

// Folders that overlap give a log once.
static bool add_log(campaign *c, const char *path) {
    char real[PATH_MAX];
    const char *identity = realpath(path, real) ? real : path;
    if (hc_list_has_text(c->real_paths, identity))
        return true;
    log_summary *run = hc_list_new(&c->pool, &c->runs, sizeof *run);
    return run && hc_list_add_text(&c->pool, &c->real_paths, identity) && summarise_log(path, run);
}

// Below a run's folder there are only its own files, and they may be millions.
static bool search(campaign *c, const char *folder, int *found) {
    hc_path log = hc_path_join(folder, HC_MLLOG_NAME);
    bool is_run = hc_exists(log.text);
    *found += is_run;
    HC_SCOPED(hc_pool) pool = {0};
    hc_list names = {0};
    bool ok = (!is_run || add_log(c, log.text)) && hc_folder_list(folder, &pool, &names);
    HC_EACH (const char, name, names) {
        hc_path path = hc_path_join(folder, name);
        bool may_hold_runs =
            !is_run || hc_starts_with(name, "instance_") || hc_starts_with(name, "paramsweep_");
        if (ok && may_hold_runs && hc_is_folder(path.text) && !hc_is_link(path.text))
            ok = search(c, path.text, found);
    }
    return ok;
}

static bool add_operand(campaign *c, const char *path) {
    int found = 0;
    if (!hc_is_folder(path))
        return add_log(c, path);
    return search(c, path, &found) &&
           (found > 0 || hc_fail("there is no " HC_MLLOG_NAME " in or below %s; a run writes one "
                                 "with -instances, --start-flag or --mllog",
                                 path));
}

static double finish_of(const void *item) {
    const log_summary *log = item;
    return log->has_succeeded ? log->stopped : (double)INFINITY;
}

static int by_finish(const void *a, const void *b) {
    double first = finish_of(*(void *const *)a), second = finish_of(*(void *const *)b);
    return (first > second) - (first < second);
}

// The logs count milliseconds.
static double models_a_minute(int models, double seconds) {
    return 60 * models / fmax(seconds, 1e-3);
}

static void print_rates(hc_list runs, int finished, double start, double staging_start) {
    int best = finished;
    for (int count = finished - 1; count > 0; count--)
        if (models_a_minute(count, finish_of(runs.items[count - 1]) - start) >
            models_a_minute(best, finish_of(runs.items[best - 1]) - start))
            best = count;
    double end = finish_of(runs.items[finished - 1]), cut = finish_of(runs.items[best - 1]) - start;
    printf("span          %.2f minutes (%.3f s), from the first start to the last finish\n",
           (end - start) / 60, end - start);
    printf("throughput    %.2f models a minute", models_a_minute(finished, end - start));
    if (staging_start < start)
        printf(", or %.2f from the start of staging",
               models_a_minute(finished, end - staging_start));
    printf("\nbest cut-off  %d model%s in %.2f minutes, %.2f models a minute\n", best,
           best == 1 ? "" : "s", cut / 60, models_a_minute(best, cut));
}

static void print_report(hc_list runs) {
    double first = NAN, last = NAN, staging_start = NAN, staging = NAN;
    int finished = 0;
    HC_EACH (const log_summary, log, runs) {
        finished += log->has_succeeded;
        first = fmin(first, log->started);
        last = log->was_queued ? last : fmax(last, log->started);
        staging_start = fmin(staging_start, log->staging_started);
        staging = fmax(staging, log->staging_stopped - log->staging_started);
    }
    printf("instances     %d of %d reached their target\n", finished, runs.count);
    if (finished > 0) {
        qsort(runs.items, (size_t)runs.count, sizeof(void *), by_finish);
        print_rates(runs, finished, first, staging_start);
    }
    if (isnan(staging))
        puts("staging       none in these runs");
    else
        printf("staging       %.3f s, at the longest\n", staging);
    if (!isnan(last))
        printf("start skew    %.3f s\n", last - first);
}

static int run(int count, char **arguments) {
    if (!hc_read_command_line((hc_syntax){"throughput", "DIR...", 1, INT_MAX}, &count, arguments))
        return HC_MISUSE;
    campaign c = {0};
    bool ok = true;
    for (int i = 0; ok && i < count; i++)
        ok = add_operand(&c, hc_path_expand(arguments[i]).text);
    if (ok)
        print_report(c.runs);
    hc_pool_free(&c.pool);
    return ok ? HC_SUCCESS : HC_FAILURE;
}

const hc_subcommand hc_throughput_command = {
    "throughput", "models a minute, from the MLPerf logs of a campaign",
    "DIR...\n\n"
    "Reads each " HC_MLLOG_NAME
    " in or below the folders; a file is read as such a log. Prints how\n"
    "many instances reached their target, the span from the first start to the last finish, the\n"
    "models a minute, the cut-off that gives the best rate, the staging time and the start "
    "skew.\n\n"
    "Example: hypercol throughput output",
    run};
