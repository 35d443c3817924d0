// The main command: reads options and params, and takes each run of a sweep onto its grid.
#include "app/commands.h"
#include "app/driver.h"
#include "app/types.h"
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "io/checkpoint/shelf.h"
#include "mpi/cores.h"
#include "params/build.h"
#include "params/source.h"

#include <time.h>

typedef struct {
    hc_comm world;
    hc_options options;
    hc_buffer params;
    hc_start start;
    int runs;
    bool has_moved, has_stopped;
} job;

static bool read_shared_text(hc_comm world, const char *what, const char *path,
                             bool (*read)(const char *, hc_buffer *), hc_buffer *text) {
    if (!hc_agree(world, world.rank > 0 || read(hc_path_expand(path).text, text))) {
        hc_error_prefix("the %s file: ", what);
        return false;
    }
    return hc_broadcast_buffer(world, text);
}

static bool read_options(job *j, int count, char **arguments) {
    bool has_config = count > 0 && arguments[0][0] != '-';
    hc_buffer text = {0};
    bool ok =
        !has_config || (read_shared_text(j->world, "config", arguments[0], hc_text_read, &text) &&
                        hc_parse_config(&j->options, arguments[0], text.data));
    hc_buffer_free(&text);
    ok = ok && hc_parse_flags(&j->options, count - has_config, arguments + has_config) &&
         hc_check_options(&j->options);
    return hc_agree(j->world, ok);
}

static void wait_for_return(void) {
    fputs("Press Return to start.\n", stdout);
    fflush(stdout);
    for (int c = 0; c != '\n' && c != EOF;)
        c = getchar();
}

static bool set_up(job *j) {
    const hc_options *options = &j->options;
    if (options->require_return && j->world.rank == 0)
        wait_for_return();
    if (!hc_agree(j->world,
                  !options->log_file || hc_log_to_file(hc_path_expand(options->log_file).text)))
        return false;
    int cores = hc_core_share(j->world);
    j->start.options = options;
    j->start.threads = options->threads > 0 ? options->threads : cores;
    if (j->start.threads > cores)
        hc_info("Each rank has %d threads for %d core%s. That is slow; mpiexec may need --bind-to "
                "none.",
                j->start.threads, cores, cores == 1 ? "" : "s");
    if (options->devices)
        hc_info("-d (GPUDevices) has no effect: this build runs on the CPU.");
    return read_shared_text(j->world, "params", options->params_file, hc_read_params_text,
                            &j->params);
}

// Only ranks that touch files need the folder, and each moves once, however many runs there are.
static bool enter_working_folder(job *j, const hc_grid *grid) {
    const char *folder = j->options.working_folder;
    bool moves = folder && !j->has_moved && hc_is_block_root(grid);
    j->has_moved |= moves;
    return hc_agree(grid->all, !moves || hc_folder_enter(hc_path_expand(folder).text));
}

static bool set_aside(hc_column *column, hc_start start) {
    (void)start;
    hc_shelf shelf = hc_shelf_of(column);
    return hc_shelf_holds_initial_state(&shelf) || hc_shelf_set_aside(&shelf);
}

static bool run_on_grid(job *j, hc_column *column, bool (*task)(hc_column *, hc_start)) {
    hc_layout layout = j->options.layout;
    if (!hc_agree(j->world, column && hc_choose_layout(column, j->world.size, &layout)) || !column)
        return false;
    column->grid = hc_grid_create(j->world, layout.size, layout.cell);
    bool is_spare = column->grid.all.size == 0;
    bool ok = is_spare || (enter_working_folder(j, &column->grid) && task(column, j->start));
    hc_wait_idly(j->world);
    j->has_stopped = hc_any(j->world, column->stopping);
    return hc_agree(j->world, ok);
}

// Otherwise -r, after a stop in the first run, would go on with an earlier sweep's later runs.
static bool set_later_runs_aside(job *j, hc_recipe recipe) {
    bool ok = true;
    for (recipe.run = 1; ok && recipe.run < j->runs; recipe.run++) {
        hc_column *column = hc_build_column(recipe, &j->runs);
        ok = run_on_grid(j, column, set_aside);
        hc_column_free(column);
    }
    return ok;
}

static bool run_all(job *j) {
    hc_recipe recipe = {j->params.data, &j->options, hc_built_in_types(), 0, (uint32_t)time(NULL)};
    hc_broadcast(j->world, &recipe.default_seed, sizeof recipe.default_seed);
    bool ok = true;
    for (j->runs = 1; ok && !j->has_stopped && recipe.run < j->runs; recipe.run++) {
        hc_column *column = hc_build_column(recipe, &j->runs);
        if (column && j->runs > 1)
            hc_info("Run %d of %d of the sweep", recipe.run + 1, j->runs);
        j->start.may_be_unbegun = recipe.run > 0;
        bool is_fresh = !j->options.restart && !j->options.checkpoint && !j->options.dry_run;
        ok = hc_agree(j->world, column != NULL) &&
             (recipe.run > 0 || !is_fresh || set_later_runs_aside(j, recipe)) &&
             run_on_grid(j, column, hc_drive);
        hc_column_free(column);
    }
    return ok;
}

int hc_run_command(hc_comm world, double started, int count, char **arguments) {
    job j = {.world = world, .start.time = started};
    hc_log_set_speaker(world.rank == 0);
    int status = !read_options(&j, count, arguments) ? HC_MISUSE
                 : set_up(&j) && run_all(&j)         ? HC_SUCCESS
                                                     : HC_FAILURE;
    if (status != HC_SUCCESS)
        hc_log_error();
    else if (!j.options.dry_run)
        hc_log_repeat_warnings();
    hc_log_close();
    hc_buffer_free(&j.params);
    hc_pool_free(&j.options.pool);
    return status;
}
