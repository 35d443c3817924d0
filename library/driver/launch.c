#include "library/driver/launch.h"

#include "base/file.h"
#include "base/log.h"
#include "library/driver/model.h"
#include "mpi/cores.h"
#include "params/shared.h"

#include <time.h>

bool hc_launch_locate_files(hc_launch *launch) {
    hc_options *options = &launch->options;
    const char *const given[] = {options->params_file, options->config_file, options->log_file};
    for (int i = 0; i < HC_LAUNCH_FILES; i++)
        launch->files[i] =
            given[i] ? hc_pool_format(&options->pool, "%s", hc_absolute(given[i]).text) : "";
    return !hc_error_pending();
}

bool hc_launch_prepare(hc_launch *launch, hc_comm comm, hc_registry registry) {
    hc_options *options = &launch->options;
    if (!launch->params.data && !hc_read_shared_params(comm, options, &launch->params))
        return false;
    launch->cores = hc_core_share(comm);
    launch->threads = options->threads > 0 ? options->threads : launch->cores;
    if (launch->threads > 1 && !hc_mpi_allows_threads()) {
        hc_warn("MPI runs without MPI_THREAD_FUNNELED, so each rank has one thread");
        launch->threads = 1;
    }
    launch->spec = (hc_column_spec){hc_buffer_text(&launch->params), options, registry,
                                    .default_seed = (uint32_t)time(NULL)};
    hc_broadcast(comm, &launch->spec.default_seed, sizeof launch->spec.default_seed);
    return hc_agree(comm, registry && hc_parse_spec(&launch->spec, &options->pool));
}

bool hc_launch_place(const hc_launch *launch, hc_comm comm, hc_column *column) {
    hc_layout layout = launch->options.layout;
    if (!hc_agree(comm, column && hc_choose_layout(launch->spec, column, comm.size, &layout)) ||
        !column)
        return false;
    hc_broadcast(comm, &layout, sizeof layout); // ranks with other CPUs may have chosen otherwise
    column->grid = hc_grid_create(comm, layout.size, layout.cell);
    return true;
}

void hc_launch_free(hc_launch *launch) {
    hc_buffer_free(&launch->params);
    hc_pool_free(&launch->options.pool);
}
