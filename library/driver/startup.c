// Opens a driver: for a dry run, a fresh run or a resumed one.
#include "library/driver/driver.h"

#include "base/file.h"
#include "base/log.h"
#include "io/blocks.h"
#include "io/checkpoint/changes.h"
#include "io/checkpoint/load.h"
#include "io/checkpoint/manifest.h"
#include "io/checkpoint/origins.h"
#include "io/output/claims.h"
#include "io/output/earlier.h"
#include "io/output/frames.h"
#include "library/departures/departures.h"
#include "library/driver/printed_params.h"

#include <string.h>

// What the run would overwrite must be neither a file that it reads, nor its log.
static bool check_inputs_are_safe(const hc_driver *d) {
    static const char role[] =
        "where the settings in effect are printed; change printParamsFilename";
    hc_column *column = d->column;
    if (!hc_is_block_root(&column->grid))
        return hc_agree(column->grid.all, true);
    hc_path printed = hc_printed_params_path(d);
    bool ok = hc_claim_old_file(column, printed.text, role) &&
              hc_claim_old_file(column, hc_path_format("%s.lua", printed.text).text, role);
    if (!column->resuming && !d->launch->options.dry_run)
        ok = ok && hc_claim_other_output(column) && hc_claim_earlier_layout(column);
    for (int i = 0; i < HC_LAUNCH_FILES; i++)
        ok = ok && hc_check_unclaimed(column, d->launch->files[i]);
    // A resumed run has done with its initial files, and its input layers check their own.
    return hc_agree(column->grid.all,
                    ok && (column->resuming || hc_check_inputs_unclaimed(column)));
}

static bool attach_io(hc_driver *d) {
    double limit = d->launch->options.max_seconds;
    hc_checkpointer_setup setup = {&d->dir,
                                   &d->locks,
                                   &d->params,
                                   &d->lua,
                                   limit > 0 ? d->launch->time + limit : INFINITY,
                                   d->launch->options.resume_flag};
    d->output = hc_output_folder_create(d->column);
    d->checkpointer = hc_attach_checkpointer(setup);
    return d->output && d->checkpointer && hc_attach_frame_output(d->column);
}

bool hc_allocate_as_for_a_run(hc_column *column, int threads) {
    static const hc_launch plain;
    hc_driver d = {column, &plain, .dir = {column}};
    return hc_column_allocate(column, threads) && attach_io(&d);
}

static bool initialize(hc_driver *d) {
    hc_column *column = d->column;
    return hc_review_origins(&d->dir) && hc_column_allocate(column, d->launch->threads) &&
           hc_agree(column->grid.all, attach_io(d)) && check_inputs_are_safe(d) &&
           hc_column_initialize(column);
}

// Nothing of an earlier run is touched until all that this one reads at the start has been read.
static bool start_afresh(hc_driver *d) {
    hc_column *column = d->column;
    d->state = HC_DRIVER_AT_TIME_0;
    return initialize(d) && hc_load_initial_state(column) && hc_column_prepare(column) &&
           hc_create_and_lock_run(&d->locks, &d->dir) && hc_set_checkpoints_aside(&d->dir) &&
           hc_create_and_lock_run(&d->locks, &d->dir) && hc_clear_earlier_output(column) &&
           hc_print_settings(d) && hc_write_printed_params(d) && hc_output_begin(d->output);
}

// PetaVision once took a folder for each slice of the batch, and reads only the first.
static bool load_named(hc_driver *d, const char *list) {
    const hc_grid *grid = &d->column->grid;
    bool is_one_name =
        hc_any(grid->all, grid->all.rank == 0 && hc_is_folder(hc_path_expand(list).text));
    int entries = 1;
    for (const char *c = list; !is_one_name && *c; c++)
        entries += *c == ':';
    if (entries > 1 && entries != grid->cell.b)
        return hc_fail(
            "-c %s is no folder, and as a list it has %d entries for a batch width of %d", list,
            entries, grid->cell.b);
    int length = (int)(entries > 1 ? strcspn(list, ":") : strlen(list));
    return hc_load_named_checkpoint(d->column, hc_path_format("%.*s", length, list).text,
                                    &d->source);
}

// What has changed is worth saying all the more if the checkpoint does not fit.
static bool load(hc_driver *d, const hc_checkpoint_dir *from) {
    const char *named = d->launch->options.checkpoint;
    bool ok = named ? load_named(d, named) : hc_load_newest_checkpoint(from, &d->source);
    hc_error cause = hc_error_take();
    hc_log_changes(d->column, &d->source);
    hc_error_restore(&cause);
    return hc_agree(d->column->grid.all, ok);
}

// -r must find the branch that starts here, even if the run is killed before its next checkpoint.
static bool start_branch(hc_driver *d) {
    bool is_own = hc_is_among_checkpoints(&d->dir, d->source.path.text);
    if ((d->launch->options.checkpoint || !is_own) &&
        !(hc_set_branch_aside(&d->dir, &d->source) && hc_create_and_lock_run(&d->locks, &d->dir)))
        return false;
    hc_checkpointer_resumed(d->checkpointer, &d->source);
    return hc_print_settings(d) &&
           (is_own || d->dir.folder.text[0] == '\0' ||
            hc_write_extra_checkpoint(d->checkpointer)) &&
           hc_write_printed_params(d);
}

static bool resume(hc_driver *d, const hc_checkpoint_dir *from) {
    hc_column *column = d->column;
    if (!initialize(d) || !hc_remake_fixed_weights(column) || !load(d, from) ||
        !hc_column_prepare(column))
        return false;
    if (d->launch->options.instances > 0 && hc_column_is_over(column)) {
        hc_info("Finished already, at t = %g in %s", column->time, d->source.path.text);
        return true;
    }
    if (!hc_create_and_lock_run(&d->locks, &d->dir) ||
        !hc_output_resume(d->output, d->source.blocks) || !start_branch(d))
        return false;
    hc_info("Resuming at t = %g from %s%s", column->time, d->source.path.text,
            d->source.is_verified ? "" : ", which has no checksums to verify");
    d->state = HC_DRIVER_RUNNING;
    return true;
}

// Output has the names of a checkpoint's files, and -o is easily typed for -c.
static bool check_output_is_no_checkpoint(const hc_column *column) {
    hc_path top = hc_path_expand(column->output_path);
    bool is_checkpoint =
        column->grid.all.rank == 0 &&
        (hc_exists(hc_path_join(top.text, HC_MANIFEST_NAME).text) ||
         hc_exists(hc_path_join(top.text, HC_FIRST_BLOCK_NAME "/" HC_MANIFEST_NAME).text));
    return hc_agree(column->grid.all,
                    !is_checkpoint ||
                        hc_fail("the output folder %s is a checkpoint, which the output would "
                                "damage; choose another, or resume from this one with -c",
                                top.text));
}

static bool start_without_writing(hc_driver *d) {
    hc_column *column = d->column;
    const hc_options *options = &d->launch->options;
    hc_checkpoint_dir from;
    column->resuming = options->checkpoint || options->restart;
    d->state = column->resuming ? HC_DRIVER_RUNNING : HC_DRIVER_AT_TIME_0;
    if (options->max_seconds > 0)
        return hc_fail("--max-time ends a run with a checkpoint, but this one writes nothing");
    if (column->resuming &&
        !(hc_checkpoint_dir_of(column, d->launch->files[HC_PARAMS_FILE], &d->dir) &&
          (!options->restart || hc_find_directory_to_resume(&d->dir, &from)) &&
          hc_review_origins(&d->dir)))
        return false;
    return hc_column_allocate(column, d->launch->threads) && hc_column_initialize(column) &&
           (column->resuming ? hc_remake_fixed_weights(column) && load(d, &from)
                             : hc_load_initial_state(column)) &&
           hc_column_prepare(column);
}

bool hc_driver_open(hc_driver *d) {
    hc_column *column = d->column;
    const hc_options *options = &d->launch->options;
    hc_note_departures_in_params(column);
    if (column->writes_nothing)
        return start_without_writing(d);
    if (!check_output_is_no_checkpoint(column))
        return false;
    if (options->dry_run)
        return check_inputs_are_safe(d) && hc_print_settings(d) && hc_write_printed_params(d);
    hc_checkpoint_dir from;
    if (!hc_checkpoint_dir_of(column, d->launch->files[HC_PARAMS_FILE], &d->dir) ||
        !hc_lock_run(&d->locks, &d->dir) ||
        (options->restart && !hc_find_directory_to_resume(&d->dir, &from)))
        return false;
    column->resuming =
        options->checkpoint ||
        (options->restart && (!d->may_be_new || hc_directory_has_checkpoints(&from)));
    bool ok = column->resuming ? resume(d, &from) : start_afresh(d);
    if (ok)
        hc_note_departures_in_run(column);
    else if (options->restart)
        hc_log_passed_by(&from);
    return ok;
}
