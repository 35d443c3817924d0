// The main command: reads options and params, and has the job's runs done.
#include "app/commands.h"
#include "app/job/job.h"
#include "base/c_locale.h"
#include "base/file.h"
#include "base/log.h"
#include "library/types.h"
#include "params/shared.h"

// A first word that is neither a flag nor a file may be a misspelt subcommand.
static bool check_first_word(hc_comm world, const char *word) {
    const char *meant = world.rank == 0 && word[0] != '-' && !hc_exists(hc_path_expand(word).text)
                            ? hc_guess_subcommand(word)
                            : NULL;
    return hc_agree(world, !meant || hc_fail("\"%s\" is no command and no config file; did you "
                                             "mean \"%s\"?",
                                             word, meant));
}

static bool read_options(hc_job *j, int count, char **arguments) {
    return (count == 0 || check_first_word(j->world, arguments[0])) &&
           hc_read_options(j->world, &j->launch.options, count, arguments) &&
           hc_agree(j->world, hc_check_options(&j->launch.options, j->world.size));
}

static void wait_for_return(void) {
    fputs("Press Return to start.\n", stdout);
    fflush(stdout);
    for (int c = 0; c != '\n' && c != EOF;)
        c = getchar();
}

static bool open_log(const hc_job *j) {
    return !j->launch.options.log_file ||
           hc_log_to_file(j->launch.files[HC_LOG_FILE], hc_job_appends_to_log(j));
}

// A log that would replace a file waits until the params have shown that file to be no input.
static bool read_params_and_open_log(hc_job *j) {
    if (!hc_agree(j->world, hc_launch_locate_files(&j->launch)))
        return false;
    bool leads = j->world.rank == 0, waits = leads && hc_job_log_would_replace(j), knows_inputs;
    return hc_agree(j->world, !leads || waits || open_log(j)) &&
           hc_launch_prepare(&j->launch, j->world, hc_built_in_types()) &&
           hc_agree(j->world, !leads || (hc_job_check_harmless(j, waits, &knows_inputs) &&
                                         (!waits || !knows_inputs || open_log(j))));
}

static bool set_up(hc_job *j) {
    const hc_options *options = &j->launch.options;
    int instance =
        options->instances > 0 ? j->world.rank / (j->world.size / options->instances) : 0;
    j->team = hc_comm_split(j->world, instance);
    if (options->start_flag && !options->dry_run)
        j->start_flag = hc_absolute(options->start_flag);
    if (options->require_return && j->world.rank == 0)
        wait_for_return();
    if (!read_params_and_open_log(j))
        return false;
    j->launch.spec.instance = instance;
    int cores = j->launch.cores;
    if (j->launch.threads > cores)
        hc_info("Each rank has %d threads for %d core%s. That is slow; mpiexec may need --bind-to "
                "none.",
                j->launch.threads, cores, cores == 1 ? "" : "s");
    if (options->devices)
        hc_info("-d (GPUDevices) has no effect: this build runs on the CPU.");
    if (options->shards)
        hc_info("Each I/O block along the batch shows only its own shard of the data, and shuffles "
                "within it, so the order of the samples depends on the layout.");
    return true;
}

static bool run_all(hc_job *j) {
    if (j->launch.options.instances > 0)
        return hc_run_instances(j);
    hc_outcome outcome = hc_stage_inputs(j) ? HC_UNBEGUN : HC_FAILED;
    int blown_up = 0;
    for (int run = 0; outcome != HC_FAILED && outcome != HC_PAUSED && run < j->runs; run++) {
        outcome = hc_job_run(j, run, 0, 1);
        blown_up += outcome == HC_BLOWN_UP;
    }
    return outcome != HC_FAILED &&
           (j->runs == 1 || blown_up == 0 ||
            hc_fail("%d of the sweep's %d runs blew up", blown_up, j->runs));
}

static int run_job(hc_comm world, double started, int count, char **arguments) {
    hc_job j = {.world = world,
                .team = hc_comm_serial(),
                .launch.time = started,
                .startup.began = started,
                .runs = 1};
    int status = !read_options(&j, count, arguments) ? HC_MISUSE
                 : set_up(&j) && run_all(&j)         ? HC_SUCCESS
                                                     : HC_FAILURE;
    if (status == HC_SUCCESS && !j.launch.options.dry_run)
        hc_log_repeat_warnings();
    hc_end_redirection();
    hc_catalogue_free(&j.staged);
    hc_comm_free(&j.team);
    hc_launch_free(&j.launch);
    return status;
}

int hc_run_command(hc_comm world, double started, int count, char **arguments) {
    HC_USE_C_LOCALE;
    hc_log_set_speaker(world.rank == 0);
    const hc_subcommand *command = count > 0 ? hc_find_subcommand(arguments[0]) : NULL;
    int status = command && command->run_together
                     ? command->run_together(world, count - 1, arguments + 1)
                     : run_job(world, started, count, arguments);
    if (status != HC_SUCCESS)
        hc_log_error();
    hc_log_close();
    return status;
}
