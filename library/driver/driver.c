#include "library/driver/driver.h"

#include "base/log.h"
#include "base/text.h"
#include "base/version.h"
#include "column/interface/probe.h"
#include "io/blocks.h"
#include "io/checkpoint/checkpointer.h"
#include "io/checkpoint/load.h"
#include "io/checkpoint/manifest.h"
#include "io/checkpoint/origins.h"
#include "io/output/folder.h"
#include "io/output/frames.h"
#include "io/output/stream.h"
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
    hc_checkpoint source; // of a resumed run
    hc_buffer params, lua;
    hc_output_folder *output;
    hc_checkpointer *checkpointer;
    bool was_finished, owes_first_output;
};

static bool write_comments(const hc_driver *d, hc_buffer *text) {
    const hc_column *column = d->column;
    hc_place size = column->grid.size, blocks = column->grid.blocks;
    char date[64] = "";
    time_t now = time(NULL);
    struct tm local;
    if (localtime_r(&now, &local))
        strftime(date, sizeof date, "%Y-%m-%d %H:%M:%S %Z", &local);
    return hc_buffer_format(text,
                            "hypercol " HC_VERSION ", started %s\n"
                            "%d columns, %d rows, batch width %d, in %d x %d x %d I/O blocks\n"
                            "%d threads a rank, %s kernels\n",
                            date, size.x, size.y, size.b, blocks.x, blocks.y, blocks.b,
                            d->start.threads, column->kernels->name) &&
           (!column->resuming || hc_buffer_format(text, "Resumed from %s\n", d->source.path.text));
}

static bool write_params_files(const hc_driver *d) {
    const hc_column *column = d->column;
    hc_path folder = hc_own_block_folder(&column->grid, column->output_path);
    hc_path name = hc_path_expand(column->params_name), path = hc_path_join(folder.text, name.text);
    if (!hc_folder_create(folder.text))
        return false;
    return (name.text[0] == '/' && column->grid.all.rank > 0) ||
           (hc_folder_create(hc_path_parent(path.text).text) &&
            hc_file_write_all(path.text, d->params.data, d->params.size) &&
            hc_file_write_all(hc_path_format("%s.lua", path.text).text, d->lua.data, d->lua.size));
}

static bool print_params(hc_driver *d) {
    const hc_column *column = d->column;
    hc_buffer comments = {0};
    bool ok = !hc_is_block_root(&column->grid) ||
              (write_comments(d, &comments) && hc_print_params(column, comments.data, &d->params) &&
               hc_print_lua(column, comments.data, &d->lua) && write_params_files(d));
    hc_buffer_free(&comments);
    return hc_agree(column->grid.all, ok);
}

static bool attach_io(hc_driver *d) {
    double limit = d->start.options->max_seconds;
    hc_checkpointer_setup setup = {&d->shelf, &d->params, &d->lua,
                                   limit > 0 ? d->start.time + limit : INFINITY};
    d->output = hc_output_folder_create(d->column);
    d->checkpointer = hc_attach_checkpointer(setup);
    return d->output && d->checkpointer && hc_attach_frame_output(d->column);
}

static bool bring_up(hc_driver *d) {
    hc_column *column = d->column;
    return hc_review_origins(&d->shelf) && hc_column_allocate(column, d->start.threads) &&
           hc_agree(column->grid.all, attach_io(d)) && hc_column_initialize(column);
}

// Nothing of an earlier run is touched until all that this one reads at the start has been read.
static bool start_afresh(hc_driver *d) {
    hc_column *column = d->column;
    return bring_up(d) && hc_load_initial_state(column) && hc_column_prepare(column) &&
           hc_shelf_set_aside(&d->shelf) && print_params(d) && hc_shelf_prepare(&d->shelf) &&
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

static bool resume(hc_driver *d) {
    hc_column *column = d->column;
    const char *named = d->start.options->checkpoint;
    if (!check_initial_folder(d) || !bring_up(d) || !hc_remake_fixed_weights(column) ||
        !(named ? load_named(d, named) : hc_shelf_load_newest(&d->shelf, &d->source)) ||
        !hc_column_prepare(column))
        return false;
    d->was_finished = d->start.options->instances > 0 &&
                      (column->has_met_goal || column->time >= column->stop_time - column->dt / 2);
    if (d->was_finished) {
        hc_info("Finished already, at t = %g in %s", column->time, d->source.path.text);
        return true;
    }
    if (!hc_output_resume(d->output, d->source.blocks) || !print_params(d) ||
        !hc_shelf_prepare(&d->shelf))
        return false;
    hc_checkpointer_resumed(d->checkpointer, &d->source);
    hc_info("Resuming at t = %g from %s%s", column->time, d->source.path.text,
            d->source.is_verified ? "" : ", which has no checksums to verify");
    return true;
}

static bool begin(hc_driver *d) {
    hc_column *column = d->column;
    const hc_options *options = d->start.options;
    if (d->start.threads > 1 && !hc_mpi_allows_threads()) {
        hc_warn("MPI runs without MPI_THREAD_FUNNELED, so each rank has one thread");
        d->start.threads = 1;
    }
    d->shelf = hc_shelf_of(column);
    column->resuming =
        options->checkpoint ||
        (options->restart && (!d->start.may_be_unbegun || hc_shelf_is_stocked(&d->shelf)));
    d->owes_first_output = !column->resuming;
    return column->resuming ? resume(d) : start_afresh(d);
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
    return write_first_output(d) && hc_column_advance(d->column, steps);
}

bool hc_driver_checkpoint(hc_driver *d) {
    return write_first_output(d) && hc_write_extra_checkpoint(d->checkpointer);
}

bool hc_driver_finish(hc_driver *d) {
    return hc_column_finish(d->column) &&
           (d->column->stopping || hc_write_final_checkpoint(d->checkpointer)) &&
           hc_probes_have_passed(d->column);
}

// Whatever has ended the run, the probes' last lines may say why.
bool hc_driver_flush(hc_driver *d, bool ok) {
    return hc_agree(d->column->grid.all, hc_salvage_streams(d->column) && ok);
}

void hc_driver_free(hc_driver *d) {
    if (!d)
        return;
    hc_buffer_free(&d->params);
    hc_buffer_free(&d->lua);
}

static bool step_to_the_end(hc_driver *d) {
    hc_column *column = d->column;
    hc_progress progress;
    bool ok = hc_agree(column->grid.all, hc_attach_progress(&progress, column)) &&
              hc_driver_advance(d, INT64_MAX) && hc_driver_finish(d);
    ok = hc_driver_flush(d, ok);
    if (ok && d->start.options->profile)
        hc_log_profile(column);
    if (ok)
        hc_log_farewell(&progress, hc_checkpoint_seconds(d->checkpointer));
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
    bool ok = is_dry ? print_params(&d) : run(&d);
    if (ok && is_dry)
        hc_info("The params are in order. The settings in effect are in %s",
                hc_path_join(hc_own_block_folder(&column->grid, column->output_path).text,
                             column->params_name)
                    .text);
    hc_driver_free(&d);
    return ok;
}
