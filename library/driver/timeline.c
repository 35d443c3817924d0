#include "library/driver/timeline.h"

#include "base/clock.h"
#include "base/file.h"
#include "io/mllog.h"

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

static void describe(const hc_column *column, const hc_options *options, int64_t nodes) {
    HC_EACH (const char, assignment, options->submission) {
        int length = (int)strcspn(assignment, "=");
        hc_mllog_event(hc_seconds(), hc_path_format("submission_%.*s", length, assignment).text,
                       hc_json_text(assignment + length + 1), NULL);
    }
    hc_mllog_event(hc_seconds(), "cache_clear", json_false(), NULL);
    hc_mllog_number("number_of_nodes", (double)nodes);
    hc_mllog_number("number_of_ranks", column->grid.all.size);
    hc_mllog_number("accelerators_per_node", 0);
    hc_mllog_number("global_batch_size", column->shape.nb);
    hc_mllog_number("seed", column->seed);
}

bool hc_timeline_begin(const hc_column *column, const hc_options *options, hc_prelude prelude) {
    if (!options->mllog && !options->instances && !options->start_flag &&
        options->submission.count == 0)
        return true;
    hc_comm all = column->grid.all;
    hc_path path = hc_path_join(hc_path_expand(column->output_path).text, HC_MLLOG_NAME);
    if (!hc_agree(all, all.rank > 0 || hc_mllog_open(path.text, column->resuming)))
        return false;
    int64_t nodes = count_nodes(all);
    mark(prelude.began, "init_start");
    if (prelude.staging_ended > 0) {
        mark(prelude.staging_began, "staging_start");
        mark(prelude.staging_ended, "staging_stop");
    }
    if (!column->resuming)
        describe(column, options, nodes);
    mark(hc_seconds(), "init_stop");
    return hc_agree(all, true);
}

void hc_timeline_start_clock(const hc_column *column, hc_prelude prelude) {
    const char *remark = column->resuming ? "resumed" : prelude.was_queued ? "queued" : NULL;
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
