#include "library/driver/driver.h"

#include "base/log.h"
#include "base/text.h"
#include "base/version.h"
#include "column/interface/probe.h"
#include "io/blocks.h"
#include "io/checkpoint/changes.h"
#include "io/checkpoint/checkpointer.h"
#include "io/checkpoint/load.h"
#include "io/checkpoint/manifest.h"
#include "io/checkpoint/origins.h"
#include "io/output/claims.h"
#include "io/output/earlier.h"
#include "io/output/folder.h"
#include "io/output/frames.h"
#include "io/output/label.h"
#include "io/output/printed.h"
#include "io/output/timers.h"
#include "library/driver/progress.h"
#include "mpi/cores.h"
#include "params/print.h"

#include <string.h>
#include <time.h>

struct hc_driver {
    hc_column *column;
    hc_start start;
    hc_shelf shelf;
    hc_run_locks locks;
    hc_path printed;      // the file that has the settings in effect
    hc_checkpoint source; // of a resumed run
    hc_buffer params, lua;
    hc_output_folder *output;
    hc_checkpointer *checkpointer;
    bool was_finished, owes_first_output;
};

#define DRY_RUN_MARK "dry run"

static bool note_file(hc_pool *pool, const char *path, const char **absolute) {
    return !path || (*absolute = hc_pool_format(pool, "%s", hc_absolute(path).text)) != NULL;
}

bool hc_start_note_files(hc_start *start, hc_options *options) {
    return note_file(&options->pool, options->params_file, &start->params_file) &&
           note_file(&options->pool, options->config_file, &start->config_file) &&
           note_file(&options->pool, options->log_file, &start->log_file);
}

// Whether a run has written to the folder, as its output or as a checkpoint.
static bool is_record(const char *folder) {
    static const char *const marks[] = {HC_LABEL_NAME, HC_FIRST_BLOCK_NAME, HC_TIME_NAME};
    for (int i = 0; i < HC_COUNT(marks); i++)
        if (hc_exists(hc_path_join(folder, marks[i]).text))
            return true;
    return false;
}

// True if the checkpoint directory lies in another run's output, or if another run has printed the
// params that name it.
static bool is_of_another_run(const char *folder, const char *output, const char *params_file) {
    if (!hc_is_folder(folder))
        return false;
    for (hc_path at = hc_path_parent(hc_absolute(folder).text);
         strlen(at.text) > 1 && !hc_is_within(".", at.text) && !hc_is_same_file(at.text, output);
         at = hc_path_parent(at.text))
        if (is_record(at.text))
            return true;
    hc_path home = hc_path_parent(params_file);
    return is_record(home.text) && hc_exists(hc_path_format("%s.lua", params_file).text) &&
           !hc_is_within(home.text, output) && !hc_is_within(home.text, folder) &&
           !hc_is_within(folder, output);
}

bool hc_shelf_of_run(hc_column *column, hc_start start, hc_shelf *shelf) {
    hc_checkpoint_settings *settings = &column->checkpoints;
    hc_comm all = column->grid.all;
    *shelf = hc_shelf_of(column);
    const char *param = settings->periodic ? "checkpointWriteDir" : "lastCheckpointDir";
    const hc_setting *given = hc_find_setting(column->object.settings, param);
    if (!given || hc_starts_with(given->where, "--set"))
        return true;
    hc_path output = hc_path_expand(column->output_path);
    hc_path own = hc_path_join(output.text, settings->periodic ? "Checkpoints" : "Last");
    if (!hc_any(all, all.rank == 0 &&
                         is_of_another_run(shelf->folder.text, output.text, start.params_file)))
        return true;
    hc_info("%s = \"%s\" belongs to another run, so this run's checkpoints go to %s", param,
            given->text, own.text);
    shelf->borrowed =
        hc_any(all, all.rank == 0 && hc_is_folder(own.text)) ? (hc_path){""} : shelf->folder;
    shelf->folder = own;
    const char **folder = settings->periodic ? &settings->folder : &settings->last_folder;
    *folder = hc_pool_format(&column->pool, "%s", own.text);
    return hc_agree(all, *folder != NULL);
}

static bool write_comments(const hc_driver *d, hc_buffer *text) {
    const hc_column *column = d->column;
    hc_place size = column->grid.size, blocks = column->grid.blocks;
    char date[64] = "";
    time_t now = time(NULL);
    struct tm local;
    if (localtime_r(&now, &local))
        strftime(date, sizeof date, "%Y-%m-%d %H:%M:%S %Z", &local);
    return hc_buffer_format(text,
                            "hypercol " HC_VERSION ", %s %s\n"
                            "%d columns, %d rows, batch width %d, in %d x %d x %d I/O blocks\n"
                            "%d threads a rank, %s kernels\n",
                            d->start.options->dry_run ? DRY_RUN_MARK : "started", date, size.x,
                            size.y, size.b, blocks.x, blocks.y, blocks.b, d->start.threads,
                            column->kernels->name) &&
           (!column->resuming || hc_buffer_format(text, "Resumed from %s\n", d->source.path.text));
}

static bool is_read_by_run(const hc_driver *d, const char *path) {
    const char *const files[] = {d->start.params_file, d->start.config_file, d->start.log_file};
    for (int i = 0; i < HC_COUNT(files); i++)
        if (files[i] && (hc_is_same_file(path, files[i]) ||
                         hc_is_same_file(hc_path_format("%s.lua", path).text, files[i])))
            return true;
    return false;
}

static bool is_from_real_run(const char *path) {
    hc_buffer text = {0};
    bool found = hc_exists(path) && hc_file_read_all(path, &text) &&
                 !strstr(hc_buffer_text(&text), ", " DRY_RUN_MARK " ");
    hc_buffer_free(&text);
    return found;
}

// Neither an input nor, in a dry run, the record of a real run is written over.
static hc_path path_of_printed_params(const hc_driver *d) {
    const hc_column *column = d->column;
    hc_path path = hc_path_join(hc_own_block_folder(&column->grid, column->output_path).text,
                                hc_path_expand(column->params_name).text);
    bool is_dry = d->start.options->dry_run;
    if (is_dry &&
        (is_from_real_run(path.text) || is_record(hc_path_expand(column->output_path).text)))
        path = hc_path_format("%s.dry-run", path.text);
    while (is_read_by_run(d, path.text))
        path = hc_path_format("%s%s", path.text, is_dry ? ".dry-run" : HC_IN_EFFECT_ENDING);
    return path;
}

static bool write_params_files(hc_driver *d) {
    const hc_column *column = d->column;
    const char *path = d->printed.text;
    if (hc_path_expand(column->params_name).text[0] == '/' && column->grid.all.rank > 0)
        return true;
    d->printed = path_of_printed_params(d);
    if (hc_ends_with(path, HC_IN_EFFECT_ENDING))
        hc_info("%s is an input, so the settings in effect go to %s", column->params_name, path);
    return hc_folder_create(hc_own_block_folder(&column->grid, column->output_path).text) &&
           hc_folder_create(hc_path_parent(path).text) &&
           hc_file_write_all(path, d->params.data, d->params.size) &&
           hc_file_write_all(hc_path_format("%s.lua", path).text, d->lua.data, d->lua.size);
}

// What the run would overwrite must be neither a file that it reads, nor its log.
static bool spares_inputs(hc_driver *d) {
    static const char role[] =
        "where the settings in effect are printed; change printParamsFilename";
    hc_column *column = d->column;
    const char *const files[] = {d->start.params_file, d->start.config_file, d->start.log_file};
    hc_path printed = path_of_printed_params(d);
    bool ok = hc_claim_old_file(column, printed.text, role) &&
              hc_claim_old_file(column, hc_path_format("%s.lua", printed.text).text, role);
    // A resumed run has done with its initial files, and its input layers check their own.
    if (!column->resuming)
        ok = ok &&
             (d->start.options->dry_run ||
              (hc_claim_other_output(column) && hc_claim_earlier_layout(column))) &&
             hc_check_inputs_unclaimed(column);
    for (int i = 0; i < HC_COUNT(files); i++)
        ok = ok && (!files[i] || hc_check_unclaimed(column, files[i]));
    return ok;
}

static bool check_inputs_are_safe(hc_driver *d) {
    const hc_grid *grid = &d->column->grid;
    return hc_agree(grid->all, !hc_is_block_root(grid) || spares_inputs(d));
}

static bool print_params_text(hc_driver *d) {
    const hc_column *column = d->column;
    hc_buffer comments = {0};
    bool ok = !hc_is_block_root(&column->grid) ||
              (write_comments(d, &comments) && hc_print_params(column, comments.data, &d->params) &&
               hc_print_lua(column, comments.data, &d->lua));
    hc_buffer_free(&comments);
    return hc_agree(column->grid.all, ok);
}

static bool write_printed_params(hc_driver *d) {
    const hc_grid *grid = &d->column->grid;
    return hc_agree(grid->all, !hc_is_block_root(grid) || write_params_files(d));
}

static bool print_params(hc_driver *d) {
    return print_params_text(d) && write_printed_params(d);
}

static bool attach_io(hc_driver *d) {
    double limit = d->start.options->max_seconds;
    hc_checkpointer_setup setup = {&d->shelf,
                                   &d->locks,
                                   &d->params,
                                   &d->lua,
                                   limit > 0 ? d->start.time + limit : INFINITY,
                                   d->start.options->resume_flag};
    d->output = hc_output_folder_create(d->column);
    d->checkpointer = hc_attach_checkpointer(setup);
    return d->output && d->checkpointer && hc_attach_frame_output(d->column);
}

static bool bring_up(hc_driver *d) {
    hc_column *column = d->column;
    return hc_review_origins(&d->shelf) && hc_column_allocate(column, d->start.threads) &&
           hc_agree(column->grid.all, attach_io(d)) && check_inputs_are_safe(d) &&
           hc_column_initialize(column);
}

// A lock moves with its folder, and lastCheckpointDir is set aside whole.
static bool renew_locks(hc_driver *d) {
    if (!d->shelf.is_periodic) {
        hc_unlock(d->locks.checkpoints);
        d->locks.checkpoints = NULL;
    }
    return hc_create_and_lock_run(&d->locks, &d->shelf);
}

// Nothing of an earlier run is touched until all that this one reads at the start has been read.
static bool start_afresh(hc_driver *d) {
    hc_column *column = d->column;
    return bring_up(d) && hc_load_initial_state(column) && hc_column_prepare(column) &&
           hc_create_and_lock_run(&d->locks, &d->shelf) && hc_shelf_set_aside(&d->shelf) &&
           renew_locks(d) && hc_clear_earlier_output(column) && print_params(d) &&
           hc_output_begin(d->output);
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

// A resumed run does not read it, but params that could not start afresh are a mistake.
static bool check_initial_folder(const hc_driver *d) {
    const hc_column *column = d->column;
    const char *initial = column->checkpoints.initial_folder;
    if (hc_is_empty(initial) || hc_shelf_holds(&d->shelf, initial))
        return true;
    hc_path folder = hc_path_expand(initial),
            first_block = hc_path_join(folder.text, HC_FIRST_BLOCK_NAME);
    return hc_agree(column->grid.all,
                    column->grid.all.rank > 0 ||
                        hc_exists(hc_path_join(folder.text, HC_TIME_NAME).text) ||
                        hc_exists(hc_path_join(first_block.text, HC_TIME_NAME).text) ||
                        hc_fail_at(&column->object, "initializeFromCheckpointDir",
                                   "initializeFromCheckpointDir = \"%s\" is no checkpoint any "
                                   "more; a resumed run can do with \"\"",
                                   initial));
}

static bool load(hc_driver *d, const hc_shelf *from) {
    const char *named = d->start.options->checkpoint;
    if (named ? load_named(d, named) : hc_shelf_load_newest(from, &d->source))
        return hc_agree(d->column->grid.all, hc_log_changes(d->column, &d->source));
    char cause[HC_ERROR_SIZE];
    snprintf(cause, sizeof cause, "%s", hc_error_message());
    hc_error_clear();
    hc_log_changes(d->column, &d->source);
    hc_error_clear();
    return hc_fail("%s", cause);
}

// -r must find the branch that starts here, even if the run is killed before its next checkpoint.
static bool start_branch(hc_driver *d) {
    bool is_own = hc_shelf_holds(&d->shelf, d->source.path.text);
    bool goes_back = d->start.options->checkpoint || !is_own;
    if (goes_back && !(hc_shelf_set_branch_aside(&d->shelf, &d->source) && renew_locks(d)))
        return false;
    hc_checkpointer_resumed(d->checkpointer, &d->source);
    return print_params_text(d) &&
           (is_own || d->shelf.folder.text[0] == '\0' ||
            hc_write_extra_checkpoint(d->checkpointer)) &&
           write_printed_params(d);
}

static bool resume(hc_driver *d, const hc_shelf *from) {
    hc_column *column = d->column;
    if (!check_initial_folder(d) || !bring_up(d) || !hc_remake_fixed_weights(column) ||
        !load(d, from) || !hc_column_prepare(column))
        return false;
    d->was_finished = d->start.options->instances > 0 &&
                      (column->has_met_goal || column->time >= column->stop_time - column->dt / 2);
    if (d->was_finished) {
        hc_info("Finished already, at t = %g in %s", column->time, d->source.path.text);
        return true;
    }
    if (!hc_create_and_lock_run(&d->locks, &d->shelf) ||
        !hc_output_resume(d->output, d->source.blocks) || !start_branch(d))
        return false;
    hc_info("Resuming at t = %g from %s%s", column->time, d->source.path.text,
            d->source.is_verified ? "" : ", which has no checksums to verify");
    return true;
}

// -r looks where the latest start wrote, even if the checkpoint settings have changed since.
static bool find_checkpoints(const hc_driver *d, hc_shelf *from) {
    *from = d->shelf;
    hc_shelf former;
    if (!d->start.options->restart)
        return true;
    if (from->borrowed.text[0] != '\0')
        from->folder = from->borrowed;
    if (!hc_find_former_shelf(&d->shelf, &former))
        return false;
    bool differs = former.is_periodic != d->shelf.is_periodic ||
                   strcmp(former.folder.text, d->shelf.folder.text) != 0;
    if (differs && hc_shelf_is_stocked(&former))
        *from = former;
    return true;
}

static bool begin(hc_driver *d) {
    hc_column *column = d->column;
    const hc_options *options = d->start.options;
    if (d->start.threads > 1 && !hc_mpi_allows_threads()) {
        hc_warn("MPI runs without MPI_THREAD_FUNNELED, so each rank has one thread");
        d->start.threads = 1;
    }
    hc_shelf from;
    if (!hc_shelf_of_run(column, d->start, &d->shelf) || !hc_lock_run(&d->locks, &d->shelf) ||
        !find_checkpoints(d, &from))
        return false;
    column->resuming =
        options->checkpoint ||
        (options->restart && (!d->start.may_be_unbegun || hc_shelf_is_stocked(&from)));
    d->owes_first_output = !column->resuming;
    return column->resuming ? resume(d, &from) : start_afresh(d);
}

hc_driver *hc_driver_open(hc_column *column, hc_start start) {
    hc_driver *d = hc_pool_alloc(&column->pool, 1, sizeof *d);
    if (!hc_agree(column->grid.all, d != NULL) || !d)
        return NULL;
    *d = (hc_driver){.column = column, .start = start};
    if (begin(d))
        return d;
    hc_driver_free(d);
    return NULL;
}

static bool write_first_output(hc_driver *d) {
    bool is_owed = d->owes_first_output;
    d->owes_first_output = false;
    return !is_owed || hc_column_write_first_output(d->column);
}

bool hc_driver_advance(hc_driver *d, int64_t steps) {
    hc_column *column = d->column;
    bool ok = write_first_output(d);
    for (; ok && steps > 0 && !hc_column_is_over(column); steps--) {
        int64_t before = column->step;
        ok = hc_column_advance(column, 1);
        if (!ok && column->step == before)
            hc_checkpoint_after_failure(d->checkpointer);
    }
    return ok;
}

bool hc_driver_answer_signals(hc_driver *d) {
    return d->owes_first_output || hc_answer_signals(d->checkpointer);
}

bool hc_driver_checkpoint(hc_driver *d) {
    return write_first_output(d) && hc_write_extra_checkpoint(d->checkpointer);
}

bool hc_driver_finish(hc_driver *d) {
    if (hc_column_finish(d->column))
        return (d->column->stopping || hc_write_final_checkpoint(d->checkpointer)) &&
               hc_probes_have_passed(d->column);
    hc_checkpoint_after_failure(d->checkpointer);
    return false;
}

// Whatever has ended the run, the probes' last lines may say why.
bool hc_driver_flush(hc_driver *d, bool ok) {
    return hc_agree(d->column->grid.all, hc_salvage_streams(d->column) && ok);
}

void hc_driver_free(hc_driver *d) {
    if (!d)
        return;
    hc_unlock_run(&d->locks);
    hc_buffer_free(&d->params);
    hc_buffer_free(&d->lua);
}

static bool step_to_the_end(hc_driver *d) {
    hc_column *column = d->column;
    hc_progress progress;
    double spent_before = hc_checkpoint_seconds(d->checkpointer);
    bool ok = hc_agree(column->grid.all, hc_attach_progress(&progress, column)) &&
              hc_driver_advance(d, INT64_MAX) && hc_driver_finish(d);
    ok = hc_driver_flush(d, ok);
    if (ok && d->start.options->profile)
        hc_log_profile(column);
    if (ok)
        hc_log_farewell(&progress, hc_checkpoint_seconds(d->checkpointer) - spent_before);
    return ok;
}

static bool run(hc_driver *d) {
    hc_column *column = d->column;
    const hc_options *options = d->start.options;
    if (!begin(d))
        return false;
    if (d->was_finished)
        return true;
    hc_log_summary(column);
    bool ok =
        hc_timeline_begin(column, options, d->start.prelude) && hc_pass_gate(d->start.gate, true);
    if (ok)
        hc_timeline_start_clock(column, d->start.prelude);
    return hc_timeline_end(column, ok && step_to_the_end(d));
}

bool hc_allocate_as_for_a_run(hc_column *column, int threads) {
    static const hc_options no_options;
    hc_driver d = {.column = column, .start = {&no_options, threads}, .shelf = {column}};
    return hc_column_allocate(column, threads) && attach_io(&d);
}

bool hc_drive(hc_column *column, hc_start start) {
    hc_driver d = {.column = column, .start = start};
    bool is_dry = start.options->dry_run;
    bool ok = is_dry ? check_inputs_are_safe(&d) && print_params(&d) : run(&d);
    if (ok && is_dry)
        hc_info("The params are in order. The settings in effect are in %s", d.printed.text);
    hc_driver_free(&d);
    return ok;
}
