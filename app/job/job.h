// A job is one start of the program: all its ranks, and the runs that its params file asks for.
#ifndef HC_APP_JOB_JOB_H
#define HC_APP_JOB_JOB_H

#include "app/job/timeline.h"
#include "io/stage/stage.h"
#include "library/driver/driver.h"

typedef struct {
    hc_comm world, team; // the latter has the ranks of this rank's instance
    hc_launch launch;
    hc_startup_times startup;
    hc_path start_flag; // absolute; empty if the job waits for none
    bool has_awaited_start;
    hc_error start_failure; // empty unless that wait has failed
    hc_catalogue staged;
    int runs; // of the sweep; 1 if there is none
    bool has_moved;
} hc_job;

typedef enum { HC_UNBEGUN, HC_FINISHED, HC_PAUSED, HC_BLOWN_UP, HC_FAILED, HC_OUTCOMES } hc_outcome;

// Waits until all ranks are ready and the start flag, if any, has released the job. The first call
// is collective over the world, so a rank makes it even if its run has failed or it has none. If no
// rank has work, the flag is not waited for. Later calls give the same answer.
bool hc_job_await_start(hc_job *job, bool has_work);

// Collective over the team, whose runs are `first` and every `stride`th after it. Failure leaves
// an error.
hc_outcome hc_job_run(hc_job *job, int run, int first, int stride);
// Sets aside the old checkpoints of all the team's runs but the first. Otherwise -r, after a stop
// in the first run, would go on with an earlier sweep's later runs.
bool hc_job_set_later_runs_aside(hc_job *job, int first, int stride);
// A run's column on a dry-run grid, built without a word. NULL, with no error, if that fails.
hc_column *hc_job_peek(hc_job *job, int run);
// Enters the folder of -w. Only ranks that touch files need it, and each moves once, however many
// runs there are.
bool hc_job_enter_working_folder(hc_job *job);

// Whether the log is a file that has something in it already.
bool hc_job_log_would_replace(const hc_job *job);
// On rank 0: fails if that file is an input, or if the job would disturb a live run. If no run's
// params can be read, the inputs stay unknown.
bool hc_job_check_harmless(hc_job *job, bool has_old_log, bool *knows_inputs);
// A resumed job goes on with its log, and a dry run adds to that of a real one.
static inline bool hc_job_appends_to_log(const hc_job *job) {
    return job->launch.options.restart || job->launch.options.checkpoint ||
           job->launch.options.dry_run;
}

// --stage and -instances. Both are collective over the world.
bool hc_stage_inputs(hc_job *job);
bool hc_run_instances(hc_job *job);

#endif
