// Takes one run of a job onto its grid.
#include "app/job/job.h"

#include "app/job/progress.h"
#include "app/measure.h"
#include "base/clock.h"
#include "base/log.h"
#include "io/checkpoint/origins.h"
#include "io/output/timers.h"
#include "io/start_flag.h"

bool hc_job_enter_working_folder(hc_job *job) {
    const char *folder = job->launch.options.working_folder;
    bool moves = folder && !job->has_moved;
    job->has_moved = !moves || hc_folder_enter(hc_path_expand(folder).text);
    return job->has_moved;
}

bool hc_job_await_start(hc_job *job, bool has_work) {
    double timeout = job->launch.options.start_timeout;
    if (job->start_flag.text[0] != '\0' && !job->has_awaited_start) {
        job->has_awaited_start = true;
        hc_wait_idly(job->world);
        hc_error own = hc_error_take(); // of this rank's run, and no reason not to wait
        if (hc_any(job->world, has_work) && job->world.rank == 0 &&
            !hc_await_flag(job->start_flag.text, timeout > 0 ? timeout : HC_START_TIMEOUT))
            job->start_failure = hc_error_take();
        hc_error_restore(&own);
        hc_wait_idly(job->world);
        hc_broadcast(job->world, &job->start_failure, sizeof job->start_failure);
    }
    return job->start_failure.text[0] == '\0' || hc_fail("%s", job->start_failure.text);
}

static hc_column *build(hc_job *job, int run) {
    job->launch.spec.run = run;
    return hc_build_column(job->launch.spec, &job->runs);
}

hc_column *hc_job_peek(hc_job *job, int run) {
    hc_layout layout = job->launch.options.layout;
    hc_log_begin_part(false, "");
    hc_column *column = build(job, run);
    bool ok = column && hc_choose_layout(job->launch.spec, column, job->team.size, &layout);
    hc_log_end_part();
    hc_error_clear();
    if (!ok) {
        hc_column_free(column);
        return NULL;
    }
    // A spare rank gets the view of one that is not.
    column->grid =
        hc_grid_for_dry_run(layout.size, layout.cell, job->team.rank % hc_place_count(layout.size));
    return column;
}

static bool is_spare(const hc_column *column) {
    return column->grid.all.size == 0;
}

// Other ranks than the roots may read their parts of large samples there, but need not see it.
static bool enter_as_needed(hc_job *job, const hc_column *column) {
    bool has_entered = hc_job_enter_working_folder(job);
    if (hc_is_block_root(&column->grid))
        return has_entered;
    hc_error_clear();
    return true;
}

static bool put_on_grid(hc_job *job, hc_column *column) {
    return hc_launch_place(&job->launch, job->team, column) && column &&
           hc_agree(job->team, is_spare(column) || enter_as_needed(job, column));
}

static bool set_aside(hc_job *job, int run) {
    hc_column *column = build(job, run);
    bool ok = put_on_grid(job, column);
    if (ok && !is_spare(column)) {
        hc_checkpoint_dir dir;
        ok = hc_checkpoint_dir_of(column, job->launch.files[HC_PARAMS_FILE], &dir) &&
             (hc_starts_from_own_checkpoint(&dir) || hc_set_checkpoints_aside(&dir)) &&
             (dir.borrowed.text[0] == '\0' || hc_checkpoint_dir_create(&dir));
    }
    hc_column_free(column);
    return hc_agree(job->team, ok);
}

// Among instances a broken run stops no other, and is reported when its turn comes.
bool hc_job_set_later_runs_aside(hc_job *job, int first, int stride) {
    const hc_options *options = &job->launch.options;
    bool is_fresh = !options->restart && !options->checkpoint && !options->dry_run;
    for (int run = first + stride; is_fresh && run < job->runs; run += stride) {
        if (!set_aside(job, run) && options->instances == 0)
            return false;
        hc_error_clear();
    }
    return true;
}

static hc_outcome outcome_of(const hc_job *job, const hc_column *column, bool ok) {
    hc_wait_idly(job->team);
    bool has_blown_up = hc_any(job->team, column && column->has_blown_up);
    if (hc_agree(job->team, ok) && column)
        return hc_any(job->team, column->stopping) ? HC_PAUSED
               : has_blown_up                      ? HC_BLOWN_UP
                                                   : HC_FINISHED;
    if (!has_blown_up || (job->runs == 1 && job->launch.options.instances == 0))
        return HC_FAILED;
    hc_log_error(); // a sweep may well try values that diverge, and goes on
    return HC_BLOWN_UP;
}

static bool step_to_the_end(hc_driver *d) {
    hc_progress progress;
    double spent_before = hc_checkpoint_seconds(d->checkpointer);
    if (!hc_agree(d->column->grid.all, hc_attach_progress(&progress, d->column)) ||
        !hc_driver_advance(d, INT64_MAX))
        return false;
    if (d->launch->options.profile)
        hc_log_profile(d->column);
    hc_log_ending(&progress, hc_checkpoint_seconds(d->checkpointer) - spent_before);
    return true;
}

static bool drive(hc_job *job, hc_column *column, bool may_be_new) {
    hc_driver d = {column, &job->launch, may_be_new};
    bool ok = (job->launch.options.dry_run ||
               hc_check_memory(job->launch.spec, column, job->launch.threads)) &&
              hc_driver_open(&d);
    if (ok && d.state != HC_DRIVER_OVER) {
        hc_log_summary(column);
        ok = hc_timeline_begin(column, &job->launch.options, job->startup) &&
             hc_job_await_start(job, true);
        if (ok)
            hc_timeline_start_clock(column, job->startup);
        ok = hc_timeline_end(column, ok && step_to_the_end(&d));
    }
    return hc_driver_close(&d, ok);
}

hc_outcome hc_job_run(hc_job *job, int run, int first, int stride) {
    bool has_instances = job->launch.options.instances > 0;
    if (run > first)
        job->startup = (hc_startup_times){.began = hc_seconds(), .was_queued = true};
    hc_column *column = build(job, run);
    if (column && job->runs > 1)
        hc_info("Run %d of %d of the sweep", run + 1, job->runs);
    bool ok = hc_agree(job->team, column != NULL) &&
              (run > 0 || has_instances || hc_job_set_later_runs_aside(job, 0, 1)) &&
              put_on_grid(job, column) &&
              (is_spare(column) || drive(job, column, run > 0 || has_instances));
    bool has_more = has_instances && run + stride < job->runs;
    ok = hc_job_await_start(job, has_more) && ok;
    hc_outcome outcome = outcome_of(job, column, ok);
    hc_column_free(column);
    return outcome;
}
