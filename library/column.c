// Opens, steps and closes a column for a caller.
#include "library/library.h"

#include "base/clock.h"
#include "mpi/launcher.h"
#include "params/shared.h"

#include <stdlib.h>
#include <string.h>

static bool duplicate(const hypercol_setup *setup, hc_comm *comm) {
    MPI_Comm callers = setup->comm ? *(const MPI_Comm *)setup->comm : MPI_COMM_NULL;
#ifdef HC_WITHOUT_MPI
    (void)comm;
    return callers == MPI_COMM_NULL && !setup->fortran_comm
               ? hc_is_launched_alone()
               : hc_fail("a communicator is given. " HC_WITHOUT_MPI);
#else
    if (callers == MPI_COMM_NULL && !setup->fortran_comm)
        return true;
    int has_begun, has_ended;
    MPI_Initialized(&has_begun);
    MPI_Finalized(&has_ended);
    if (!has_begun || has_ended)
        return hc_fail("MPI is not running: call MPI_Init_thread first, or pass MPI_COMM_NULL");
    if (setup->fortran_comm)
        callers = MPI_Comm_f2c(*setup->fortran_comm);
    if (callers == MPI_COMM_NULL)
        return true;
    MPI_Comm own;
    if (MPI_Comm_dup(callers, &own) != MPI_SUCCESS)
        return hc_fail("the communicator cannot be duplicated");
    // To go on after a lost message would give wrong numbers.
    MPI_Comm_set_errhandler(own, MPI_ERRORS_ARE_FATAL);
    *comm = hc_comm_of(own);
    return true;
#endif
}

static bool read_flags(hypercol_column *self, const char *const *flags) {
    static const char taken[] =
        "--set -o -s -t -columns -rows -planes -batchwidth -r -c --max-time --shards -- "
        "CheckpointCellNumColumns CheckpointCellNumRows CheckpointCellNumPlanes "
        "CheckpointCellBatchDimension";
    int count = 0;
    while (flags && flags[count])
        count++;
    return hc_read_options(self->comm, &self->launch.options, count, (char **)flags) &&
           hc_allow_options(&self->launch.options, taken, "the library");
}

static bool read_params(hypercol_column *self, const hypercol_setup *setup) {
    const char *file = setup->params_file, *text = setup->params_text;
    hc_launch *launch = &self->launch;
    hc_options *options = &launch->options;
    options->params_file = hc_pool_format(&options->pool, "%s", file ? file : "params");
    bool ok = (file || text || hc_fail("no params are given")) &&
              (!file || !text || hc_fail("give params_file or params_text, not both")) &&
              hc_name_samples(self, setup) && hc_check_options(options, self->comm.size) &&
              hc_launch_locate_files(launch) &&
              (file || hc_buffer_append(&launch->params, text, strlen(text)));
    return hc_agree(self->comm, ok) &&
           hc_launch_prepare(launch, self->comm, hc_freeze_types(&options->pool));
}

static bool start(hypercol_column *self, const hypercol_setup *setup) {
    int runs = 1;
    self->driver = (hc_driver){hc_build_column(self->launch.spec, &runs), &self->launch};
    if (runs > 1)
        hc_error_set(
            "%s: the library takes no ParameterSweep; open a column for each value, with --set",
            self->launch.options.params_file);
    if (!hc_launch_place(&self->launch, self->comm, self->driver.column))
        return false;
    self->driver.column->shows_potentials = !setup->is_lean;
    self->driver.column->writes_nothing = setup->writes_nothing != 0;
    int ranks = hc_place_count(self->driver.column->grid.size);
    return hc_agree(
               self->comm,
               ranks == self->comm.size ||
                   hc_fail("the layout takes %d of the communicator's %d ranks, but must take all",
                           ranks, self->comm.size)) &&
           hc_agree(self->comm, hc_lend_samples(self, setup)) && hc_driver_open(&self->driver);
}

static bool release(hypercol_column *self, bool ok) {
    ok = hc_driver_close(&self->driver, ok);
    hc_column_free(self->driver.column);
    hc_comm_free(&self->comm);
    hc_launch_free(&self->launch);
    free(self);
    return ok;
}

hypercol_column *hypercol_open_with(const hypercol_setup *setup) {
    hc_comm comm = hc_comm_serial();
    bool ok = hc_check_struct(setup, sizeof *setup, "hypercol_setup") && duplicate(setup, &comm);
    locale_t locale = hc_enter_library(comm);
    hypercol_column *self = calloc(1, sizeof *self);
    ok = hc_agree(comm, ok && (self || hc_fail("out of memory")));
    if (self)
        *self = (hypercol_column){comm, {.time = hc_seconds()}};
    else
        hc_comm_free(&comm);
    ok = ok && self && read_flags(self, setup->flags) && read_params(self, setup) &&
         start(self, setup);
    if (!ok && self)
        release(self, false);
    hc_leave_library(locale, ok);
    return ok ? self : NULL;
}

hypercol_column *hypercol_open(MPI_Comm comm, const char *params_file, const char *const *flags) {
    return hypercol_open_with(&(hypercol_setup){sizeof(hypercol_setup), .params_file = params_file,
                                                .flags = flags, .comm = &comm});
}

hypercol_column *hypercol_open_text(MPI_Comm comm, const char *params, const char *const *flags) {
    return hypercol_open_with(&(hypercol_setup){sizeof(hypercol_setup), .params_text = params,
                                                .flags = flags, .comm = &comm});
}

int hypercol_close(hypercol_column *column) {
    if (!column)
        return 0;
    locale_t locale = hc_enter_library(column->comm);
    return hc_leave_library(locale, release(column, true));
}

int64_t hypercol_step(hypercol_column *column, int64_t steps) {
    if (hc_is_null(column))
        return -1;
    locale_t locale = hc_enter_library(column->comm);
    int64_t before = column->driver.column->step;
    column->driver.column->watch = hc_begin_watching(&column->watch, &column->driver.column->step);
    bool ok = (steps >= 0 || hc_fail("cannot take %lld steps", (long long)steps)) &&
              hc_driver_advance(&column->driver, steps);
    return hc_leave_library(locale, ok) == 0 ? column->driver.column->step - before : -1;
}

int hypercol_watch(hypercol_column *column, hypercol_watcher *function, void *context,
                   double seconds) {
    if (hc_is_null(column))
        return -1;
    column->watch = (hc_caller_watch){{.interval = seconds}, function, context};
    return 0;
}

double hypercol_time(const hypercol_column *column) {
    return hc_is_null(column) ? NAN : column->driver.column->time;
}

int hypercol_checkpoint(hypercol_column *column) {
    if (hc_is_null(column))
        return -1;
    locale_t locale = hc_enter_library(column->comm);
    return hc_leave_library(locale, hc_driver_checkpoint(&column->driver));
}
