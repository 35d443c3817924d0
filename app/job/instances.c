// -instances: teams of ranks run side by side, and meet again only to report.
#include "app/job/job.h"

#include "base/log.h"

enum { MOST_NAMED = 20 };

// A task is a run of the sweep, or without a sweep an instance.
static int count_tasks(const hc_job *job) {
    return job->runs > 1 ? job->runs : job->launch.options.instances;
}

static void name_tasks(const hc_job *job, const int64_t *outcomes, hc_outcome wanted,
                       const char *heading, hc_buffer *text) {
    int found = 0;
    for (int task = 0; task < count_tasks(job); task++) {
        if (outcomes[task] != wanted || ++found > MOST_NAMED)
            continue;
        hc_buffer_format(text, "%s", found == 1 ? heading : ", ");
        if (job->runs > 1)
            hc_buffer_format(text, "paramsweep_%0*d", snprintf(NULL, 0, "%d", job->runs - 1), task);
        else
            hc_buffer_format(text, HC_INSTANCE_NAME, task);
    }
    if (found > MOST_NAMED)
        hc_buffer_format(text, " and %d more", found - MOST_NAMED);
}

static bool report(const hc_job *job, const int64_t *outcomes) {
    int counts[HC_OUTCOMES] = {0};
    for (int task = 0; task < count_tasks(job); task++)
        counts[outcomes[task]]++;
    HC_SCOPED(hc_buffer) text = {0};
    hc_buffer_format(&text, "%d of %d %s %s", counts[HC_FINISHED], count_tasks(job),
                     job->runs > 1 ? "runs" : "instances",
                     job->launch.options.dry_run ? "are in order" : "have finished");
    if (counts[HC_PAUSED] + counts[HC_UNBEGUN] > 0)
        hc_buffer_format(&text, "; %d wait for -r", counts[HC_PAUSED] + counts[HC_UNBEGUN]);
    name_tasks(job, outcomes, HC_FAILED, "; failed: ", &text);
    name_tasks(job, outcomes, HC_BLOWN_UP, "; blown up: ", &text);
    if (counts[HC_FAILED] + counts[HC_BLOWN_UP] > 0)
        return hc_fail("%s", hc_buffer_text(&text));
    hc_info("%s.", hc_buffer_text(&text));
    return true;
}

static void work_through_share(hc_job *job, int64_t *outcomes) {
    int instance = job->launch.spec.instance, stride = job->launch.options.instances;
    int first = job->runs > 1 ? instance : 0;
    hc_job_set_later_runs_aside(job, first, stride);
    for (int run = first; run < job->runs; run += stride) {
        hc_outcome outcome = hc_job_run(job, run, first, stride);
        outcomes[job->runs > 1 ? run : instance] = outcome;
        if (outcome == HC_PAUSED || job->start_failure.text[0] != '\0')
            break;
        if (outcome == HC_FAILED)
            hc_log_error();
    }
    hc_job_await_start(job, false);
    hc_error_clear();
}

static bool run_side_by_side(hc_job *job, int64_t *outcomes) {
    hc_path name = hc_path_format(HC_INSTANCE_NAME, job->launch.spec.instance);
    hc_log_begin_part(job->team.rank == 0, name.text);
    bool ok = hc_agree(
        job->world,
        !job->launch.options.log_file ||
            hc_log_to_file(hc_path_format("%s.%s", job->launch.files[HC_LOG_FILE], name.text).text,
                           hc_job_appends_to_log(job)));
    if (ok)
        work_through_share(job, outcomes);
    if (ok && !job->launch.options.dry_run)
        hc_log_repeat_warnings();
    hc_log_end_part();
    hc_wait_idly(job->world);
    hc_max_integers(job->world, outcomes, count_tasks(job));
    return ok && hc_job_await_start(job, false);
}

// A mistake that all instances would meet is reported once.
static bool check_common_params(hc_job *job) {
    hc_column *column = hc_job_peek(job, 0);
    hc_layout layout = job->launch.options.layout;
    bool ok = column || job->runs > 1;
    if (!ok) {
        column = hc_build_column(job->launch.spec, &job->runs);
        ok = column && (hc_complete_layout(column, job->team.size, &layout) ||
                        hc_fail_in("each instance has %d of the ranks: ", job->team.size));
    }
    if (ok && column && hc_path_expand(column->params_name).text[0] == '/')
        ok = hc_fail_at(&column->object, "printParamsFilename",
                        "all instances would write %s; give a relative name", column->params_name);
    hc_column_free(column);
    return hc_agree(job->world, ok);
}

bool hc_run_instances(hc_job *job) {
    if (!check_common_params(job) || !hc_stage_inputs(job))
        return false;
    int instances = job->launch.options.instances;
    if (job->runs > 1 && job->runs < instances)
        hc_warn("%d of the %d instances sit out: the sweep has only %d runs", instances - job->runs,
                instances, job->runs);
    HC_SCOPED(hc_pool) pool = {0};
    int64_t *outcomes = hc_pool_alloc(&pool, count_tasks(job), sizeof *outcomes);
    return hc_agree(job->world, outcomes != NULL) && outcomes && run_side_by_side(job, outcomes) &&
           report(job, outcomes);
}
