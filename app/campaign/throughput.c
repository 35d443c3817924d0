#include "app/campaign/campaign.h"

#include "app/campaign/mllog_summary.h"
#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "io/mllog.h"
#include "params/flags.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    hc_pool pool;
    hc_list runs; // of logged_run
} campaign;

typedef struct {
    const char *real_path;
    hc_mllog_summary log;
} logged_run;

// Folders that overlap give a log once.
static bool add_log(campaign *c, const char *path) {
    char real[PATH_MAX];
    const char *identity = realpath(path, real) ? real : path;
    HC_EACH (const logged_run, run, c->runs)
        if (strcmp(run->real_path, identity) == 0)
            return true;
    logged_run *run = hc_list_new(&c->pool, &c->runs, sizeof *run);
    return run && (run->real_path = hc_pool_format(&c->pool, "%s", identity)) &&
           hc_mllog_summarise(path, &run->log);
}

// Below a run's folder there are only its own files, and they may be millions.
static bool search(campaign *c, const char *folder, int *found) {
    hc_path log = hc_path_join(folder, HC_MLLOG_NAME);
    bool is_run = hc_exists(log.text);
    *found += is_run;
    hc_pool pool = {0};
    hc_list names = {0};
    bool ok = (!is_run || add_log(c, log.text)) && hc_folder_list(folder, &pool, &names);
    HC_EACH (const char, name, names) {
        hc_path path = hc_path_join(folder, name);
        bool may_hold_runs =
            !is_run || hc_starts_with(name, "instance_") || hc_starts_with(name, "paramsweep_");
        if (ok && may_hold_runs && hc_is_folder(path.text) && !hc_is_link(path.text))
            ok = search(c, path.text, found);
    }
    hc_pool_free(&pool);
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
    const hc_mllog_summary *log = &((const logged_run *)item)->log;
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
    HC_EACH (const logged_run, run, runs) {
        const hc_mllog_summary *log = &run->log;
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
