#include "app/job/timeline.h"

#include "base/clock.h"
#include "base/file.h"
#include "io/mllog.h"

#include <math.h>
#include <string.h>

static void mark(double when, const char *key) {
    hc_mllog_event(when, key, NULL, NULL);
}

static int64_t count_nodes(hc_comm all) {
    hc_comm node = hc_comm_node(all);
    int64_t nodes = node.rank == 0;
    hc_comm_free(&node);
    hc_sum_integers(all, &nodes, 1);
    return nodes;
}

// The checker wants each key once. The last value counts, so that a flag replaces a config file's.
static void log_submission(hc_list assignments) {
    json_t *values = json_object(), *value;
    HC_EACH (const char, assignment, assignments) {
        int length = (int)strcspn(assignment, "=");
        json_object_set_new(values, hc_path_format("submission_%.*s", length, assignment).text,
                            hc_json_text(assignment + length + 1));
    }
    const char *key;
    json_object_foreach(values, key, value)
        hc_mllog_event(hc_seconds(), key, json_incref(value), NULL);
    json_decref(values);
}

static void describe(const hc_column *column, const hc_options *options, int64_t nodes) {
    log_submission(options->submission);
    hc_mllog_event(hc_seconds(), "cache_clear", json_false(), NULL);
    hc_mllog_number("number_of_nodes", (double)nodes);
    hc_mllog_number("number_of_ranks", column->grid.all.size);
    hc_mllog_number("accelerators_per_node", 0);
    hc_mllog_number("global_batch_size", column->shape.nb);
    // The seed checker compares the seeds that runs have logged from one line of source.
    hc_mllog_event(hc_seconds(), "seed", json_integer(column->seed),
                   json_pack("{ss si}", "file", __FILE__, "lineno", __LINE__));
}

bool hc_timeline_begin(const hc_column *column, const hc_options *options,
                       hc_startup_times startup) {
    if (!options->mllog && !options->instances && !options->start_flag &&
        options->submission.count == 0)
        return true;
    hc_comm all = column->grid.all;
    hc_path path = hc_path_join(hc_path_expand(column->output_path).text, HC_MLLOG_NAME);
    bool is_new = !column->resuming || (all.rank == 0 && !hc_exists(path.text));
    if (!hc_agree(all, all.rank > 0 || ((is_new || hc_file_unshare(path.text)) &&
                                        hc_mllog_open(path.text, !is_new))))
        return false;
    int64_t nodes = count_nodes(all);
    if (startup.staging_ended > 0) {
        mark(startup.staging_began, "staging_start");
        mark(startup.staging_ended, "staging_stop");
    }
    // The rules allow 30 minutes for initialisation, and staging is no part of it.
    mark(fmax(startup.began, startup.staging_ended), "init_start");
    if (is_new)
        describe(column, options, nodes);
    mark(hc_seconds(), "init_stop");
    return hc_agree(all, true);
}

void hc_timeline_start_clock(const hc_column *column, hc_startup_times startup) {
    const char *remark = column->resuming ? "resumed" : startup.was_queued ? "queued" : NULL;
    hc_mllog_event(hc_seconds(), "run_start", NULL, remark ? json_pack("{sb}", remark, 1) : NULL);
}

bool hc_timeline_end(const hc_column *column, bool ok) {
    bool is_sound = !hc_any(column->grid.all, column->has_blown_up) && ok;
    bool has_succeeded = is_sound && !column->stopping && !column->falls_short;
    hc_mllog_event(hc_seconds(), "run_stop", NULL,
                   json_pack("{ss so*}", "status", has_succeeded ? "success" : "aborted", "paused",
                             is_sound && column->stopping ? json_true() : NULL));
    return hc_agree(column->grid.all, hc_mllog_close() && ok);
}
