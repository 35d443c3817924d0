// Opens, steps and closes a column for a caller.
#include "library/library.h"

#include "base/clock.h"
#include "mpi/cores.h"
#include "params/build.h"
#include "params/shared.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

static bool duplicate(MPI_Comm callers, hc_comm *comm) {
    *comm = hc_comm_serial();
    if (callers == MPI_COMM_NULL)
        return true;
    int has_begun, has_ended;
    MPI_Initialized(&has_begun);
    MPI_Finalized(&has_ended);
    if (!has_begun || has_ended)
        return hc_fail("MPI is not running: call MPI_Init_thread first, or pass MPI_COMM_NULL");
    MPI_Comm own;
    if (MPI_Comm_dup(callers, &own) != MPI_SUCCESS)
        return hc_fail("the communicator cannot be duplicated");
    // To go on after a lost message would give wrong numbers.
    MPI_Comm_set_errhandler(own, MPI_ERRORS_ARE_FATAL);
    *comm = hc_comm_of(own);
    return true;
}

static bool read_flags(hypercol_column *self, const char *const *flags) {
    static const char taken[] =
        "--set -o -s -t -columns -rows -batchwidth -r -c --max-time --shards -- "
        "CheckpointCellNumColumns CheckpointCellNumRows CheckpointCellBatchDimension";
    int count = 0;
    while (flags && flags[count])
        count++;
    return hc_read_options(self->comm, &self->options, count, (char **)flags) &&
           hc_allow_options(&self->options, taken, "the library");
}

static bool read_params(hypercol_column *self, const char *file, const char *text) {
    hc_options *options = &self->options;
    options->params_file = hc_pool_format(&options->pool, "%s", file ? file : "params");
    bool ok = (file || text || hc_fail("no params are given")) &&
              hc_check_options(options, self->comm.size) &&
              (file || hc_buffer_append(&self->params, text, strlen(text)));
    return hc_agree(self->comm, ok) &&
           (!file || hc_read_shared_params(self->comm, options, &self->params));
}

static bool choose_layout(const hypercol_column *self, int runs, hc_layout *layout) {
    int ranks = self->comm.size;
    if (runs > 1)
        return hc_fail("%s: the library takes no ParameterSweep; open a column for each value, "
                       "with --set",
                       self->options.params_file);
    return hc_choose_layout(self->column, ranks, layout) &&
           (hc_place_count(layout->size) == ranks ||
            hc_fail("the layout takes %d of the communicator's %d ranks, but must take all",
                    hc_place_count(layout->size), ranks));
}

static bool start(hypercol_column *self) {
    double now = hc_seconds();
    hc_options *options = &self->options;
    hc_recipe recipe = {hc_buffer_text(&self->params), options, hc_seal_types(&options->pool),
                        .default_seed = (uint32_t)time(NULL)};
    hc_broadcast(self->comm, &recipe.default_seed, sizeof recipe.default_seed);
    int runs = 1, cores = hc_core_share(self->comm);
    self->column = recipe.registry ? hc_build_column(recipe, &runs) : NULL;
    hc_layout layout = options->layout;
    if (!hc_agree(self->comm, self->column && choose_layout(self, runs, &layout)) || !self->column)
        return false;
    self->column->grid = hc_grid_create(self->comm, layout.size, layout.cell);
    hc_start start = {options, options->threads > 0 ? options->threads : cores, now};
    if (hc_agree(self->comm, hc_start_note_files(&start, options)))
        self->driver = hc_driver_open(self->column, start);
    return self->driver != NULL;
}

static void release(hypercol_column *self) {
    hc_driver_free(self->driver);
    hc_column_free(self->column);
    hc_comm_free(&self->comm);
    hc_buffer_free(&self->params);
    hc_pool_free(&self->options.pool);
    free(self);
}

static hypercol_column *open_column(MPI_Comm callers, const char *file, const char *text,
                                    const char *const *flags) {
    hc_comm comm;
    bool ok = duplicate(callers, &comm);
    locale_t locale = hc_enter_library(comm);
    hypercol_column *self = calloc(1, sizeof *self);
    ok = hc_agree(comm, ok && (self || hc_fail("out of memory")));
    if (self)
        self->comm = comm;
    else
        hc_comm_free(&comm);
    ok = ok && self && read_flags(self, flags) && read_params(self, file, text) && start(self);
    if (!ok && self)
        release(self);
    hc_leave_library(locale, ok);
    return ok ? self : NULL;
}

hypercol_column *hypercol_open(MPI_Comm comm, const char *params_file, const char *const *flags) {
    return open_column(comm, params_file, NULL, flags);
}

hypercol_column *hypercol_open_text(MPI_Comm comm, const char *params, const char *const *flags) {
    return open_column(comm, NULL, params, flags);
}

int hypercol_close(hypercol_column *column) {
    if (!column)
        return 0;
    locale_t locale = hc_enter_library(column->comm);
    bool ok = column->has_failed ||
              hc_driver_flush(column->driver,
                              column->has_finished || hc_driver_answer_signals(column->driver));
    release(column);
    return hc_leave_library(locale, ok);
}

static bool is_sound(const hypercol_column *self) {
    return !self->has_failed ||
           hc_fail("an earlier step has failed; close the column, and open it again with -r");
}

static bool advance(hypercol_column *self, int64_t steps) {
    bool ok = self->has_finished || hc_driver_advance(self->driver, steps);
    if (ok && !self->has_finished && hc_column_is_over(self->column)) {
        self->has_finished = true;
        ok = hc_driver_finish(self->driver) && hc_driver_flush(self->driver, true);
    }
    self->has_failed = !ok;
    return ok || hc_driver_flush(self->driver, false);
}

int64_t hypercol_step(hypercol_column *column, int64_t steps) {
    if (hc_is_null(column))
        return -1;
    locale_t locale = hc_enter_library(column->comm);
    int64_t before = column->column->step;
    bool ok = is_sound(column) &&
              (steps >= 0 || hc_fail("cannot take %lld steps", (long long)steps)) &&
              advance(column, steps);
    return hc_leave_library(locale, ok) == 0 ? column->column->step - before : -1;
}

double hypercol_time(const hypercol_column *column) {
    return hc_is_null(column) ? NAN : column->column->time;
}

int hypercol_checkpoint(hypercol_column *column) {
    if (hc_is_null(column))
        return -1;
    locale_t locale = hc_enter_library(column->comm);
    return hc_leave_library(locale, is_sound(column) && hc_driver_checkpoint(column->driver));
}
