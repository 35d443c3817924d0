#include "app/measure.h"

#include "base/host.h"
#include "base/log.h"
#include "base/text.h"
#include "column/interface/layer.h"
#include "io/checkpoint/save.h"
#include "library/driver/driver.h"

enum { NOTES = 3 }; // in a checkpoint: the params in two languages, and the timers

static hc_column *allocated_at(hc_column_spec spec, hc_layout layout, hc_place at, int threads) {
    hc_log_begin_part(false, "");
    hc_column *column = hc_dry_run_column(spec, layout, at);
    bool ok = column && hc_allocate_as_for_a_run(column, threads);
    hc_log_end_part();
    if (!ok)
        hc_column_free(column);
    return ok ? column : NULL;
}

hc_column *hc_measured_column(hc_column_spec spec, hc_layout layout, int threads) {
    return allocated_at(spec, layout, (hc_place){0}, threads);
}

// Frees the column. False if there is none.
static bool take_size(hc_column *column, int64_t *bytes) {
    bool exists = column != NULL;
    *bytes = exists ? (int64_t)column->pool.bytes : 0;
    hc_column_free(column);
    return exists;
}

bool hc_measure_memory(hc_column_spec spec, hc_layout layout, int threads, int64_t *bytes) {
    return take_size(hc_measured_column(spec, layout, threads), bytes);
}

double hc_memory_of_layers(const hc_column *column) {
    double values = 0;
    HC_EACH (const hc_layer, layer, column->layers) {
        hc_shape subdomain = hc_subdomain_of(&column->grid, layer->domain).shape;
        values += (double)hc_shape_size(hc_shape_with_halo(subdomain, layer->halo)) *
                  layer->history.depth;
        values += layer->init_v ? (double)hc_shape_size(subdomain) : 0;
    }
    return values * sizeof(float);
}

static bool fits_within(const hc_column *column, hc_comm node, double bytes, hc_host_limit limit,
                        const char *limited_by, const char *advice) {
    hc_comm sharers = hc_comm_split(node, limit.group);
    int ranks = sharers.size;
    hc_sum all = {0};
    hc_sum_add(&all, bytes);
    hc_reduce_sums(sharers, &all, 1);
    bytes = hc_sum_value(&all);
    hc_comm_free(&sharers);
    return bytes <= limit.amount ||
           hc_fail_at(
               &column->object, NULL,
               "the column needs at least %s of memory for %d rank%s on %s, %s %s; "
               "%slower nbatch or the sizes, or use more nodes (hypercol plan helps to choose)",
               hc_format_bytes(bytes).text, ranks, ranks == 1 ? "" : "s", hc_host_name().text,
               limited_by, hc_format_bytes(limit.amount).text, advice);
}

static bool fits_on_node(const hc_column *column, hc_comm node, double bytes) {
    bool fits = fits_within(column, node, bytes, hc_physical_memory(), "which has", "");
    return fits_within(column, node, bytes, hc_cgroup_memory(), "where the job's cgroup allows",
                       "ask for more (Slurm's --mem), ") &&
           fits;
}

// A dry run takes time for each row of a layer, so layers that cannot fit are spared it.
bool hc_check_memory(hc_column_spec spec, const hc_column *column, int threads) {
    const hc_grid *grid = &column->grid;
    HC_SCOPED(hc_comm) node = hc_comm_node(grid->all);
    if (!hc_agree(grid->all, fits_on_node(column, node, hc_memory_of_layers(column))))
        return false;
    int64_t bytes;
    hc_layout layout = {grid->size, grid->cell};
    bool ok = take_size(allocated_at(spec, layout, grid->at, threads), &bytes);
    return hc_agree(grid->all, fits_on_node(column, node, (double)bytes) && ok);
}

static bool add_blocks_like(hc_column_spec spec, hc_layout layout, hc_place root, int64_t blocks,
                            int64_t *files) {
    if (blocks == 0)
        return true;
    hc_column *column = allocated_at(spec, layout, root, 1);
    if (!column)
        return false;
    *files += blocks * hc_count_block_files(column, NOTES);
    hc_column_free(column);
    return true;
}

// Some files belong to the first block of the grid, or of a batch slice, alone.
bool hc_measure_checkpoint_files(hc_column_spec spec, hc_layout layout, int64_t *files) {
    hc_place size = layout.size, cell = layout.cell;
    int64_t beside = hc_places_in_a_slice(hc_in_cells(size, cell)) - 1,
            behind = size.b / cell.b - 1;
    hc_place last = {size.x - cell.x, size.y - cell.y, size.z - cell.z, size.b - cell.b};
    *files = 0;
    return add_blocks_like(spec, layout, (hc_place){0}, 1, files) &&
           add_blocks_like(spec, layout, (hc_place){last.x, last.y, last.z, 0}, beside, files) &&
           add_blocks_like(spec, layout, (hc_place){.b = last.b}, behind, files) &&
           add_blocks_like(spec, layout, last, beside * behind, files);
}
