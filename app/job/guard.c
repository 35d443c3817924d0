// Checks what a job could harm before its first run has locked anything: with its log, and by
// setting aside the checkpoints of a sweep's later runs.
#include "app/job/job.h"

#include "base/file.h"
#include "base/log.h"
#include "io/checkpoint/locks.h"
#include "io/output/claims.h"
#include "params/overrides.h"

#include <string.h>

static const char LOG_ROLE[] = "the log, which would overwrite it; give -l another name";

bool hc_job_log_would_replace(const hc_job *job) {
    hc_file_stamp stamp;
    return hc_stamp_of(job->launch.files[HC_LOG_FILE], &stamp) && stamp.size > 0;
}

// The modules of a Lua script, the records of a data folder and the files of other runs are known
// only by their names.
static bool check_log_name(const hc_job *job) {
    static const char *const extensions[] = {".lua", ".params",   ".pvp",      ".npy",
                                             ".bin", ".manifest", ".tfrecord", ".gz"};
    const char *log = job->launch.files[HC_LOG_FILE];
    bool is_data = hc_is_same_file(log, job->launch.files[HC_PARAMS_FILE]) ||
                   hc_is_same_file(log, job->launch.files[HC_CONFIG_FILE]);
    for (int i = 0; i < HC_COUNT(extensions); i++)
        is_data |= hc_has_extension(log, extensions[i]);
    is_data |= hc_holds_a_run(hc_path_parent(log).text) &&
               (strstr(hc_path_name(log), "_batchElement_") || hc_has_extension(log, ".csv"));
    return !is_data || hc_fail("the log would overwrite %s; give -l another name",
                               job->launch.options.log_file);
}

static bool check_run(const hc_job *job, hc_column *column, bool has_old_log) {
    hc_place one = HC_ONE_PART;
    column->grid = hc_grid_create(hc_comm_serial(), one, one);
    hc_run_locks locks = {0};
    hc_checkpoint_dir dir;
    hc_log_begin_part(false, "");
    bool ok =
        (!has_old_log || (hc_claim_old_file(column, job->launch.files[HC_LOG_FILE], LOG_ROLE) &&
                          hc_check_inputs_unclaimed(column))) &&
        hc_checkpoint_dir_of(column, job->launch.files[HC_PARAMS_FILE], &dir) &&
        ((job->launch.options.dry_run && !has_old_log) || hc_lock_run(&locks, &dir));
    hc_log_end_part();
    hc_unlock_run(&locks);
    return ok;
}

bool hc_job_check_harmless(hc_job *job, bool has_old_log, bool *knows_inputs) {
    int runs = hc_count_runs(job->launch.spec.parsed);
    *knows_inputs = false;
    if (!has_old_log && runs == 1)
        return true;
    bool ok = (!has_old_log || check_log_name(job)) && hc_job_enter_working_folder(job);
    for (int run = 0; ok && run < runs; run++) {
        hc_column *column = hc_job_peek(job, run);
        *knows_inputs |= column != NULL;
        ok = !column || check_run(job, column, has_old_log);
        hc_column_free(column);
    }
    return ok;
}
