#include "library/driver/model.h"

#include "base/log.h"
#include "column/interface/conn.h"
#include "column/setup/cuts.h"

#include <stdlib.h>

enum { FEWEST_STEPS = 4, MOST_STEPS = 10000 };
// A neuron's update waits for memory about as long as so many operations take.
enum { FLOP_OF_A_NEURON = 50 };
// Thousands of ranks have hundreds of grids. Only so many are given a dry run.
enum { SHORTLIST = 16 };

hc_column *hc_dry_run_column(hc_column_spec spec, hc_layout layout, hc_place at) {
    hc_column *column = hc_build_column(spec, NULL);
    if (column) {
        column->grid =
            hc_grid_for_dry_run(layout.size, layout.cell, hc_place_index(layout.size, at));
        column->pool.is_measuring = column->is_dry_run = true;
    }
    return column;
}

// Whole turns of the slowest rhythm, so that what happens rarely has its due share.
static int dry_run_steps(const hc_column *column) {
    double period = column->dt;
    HC_EACH (const hc_layer, layer, column->layers)
        period = isfinite(layer->period) ? fmax(period, layer->period) : period;
    HC_EACH (const hc_object, conn, column->conns) {
        const hc_binding *learning = hc_find_binding(conn, "weightUpdatePeriod");
        period = learning ? fmax(period, hc_bound_number(learning)) : period;
    }
    double turn = nearbyint(period / column->dt);
    return (int)fmax(
        1, fmin(fmin(turn * ceil(FEWEST_STEPS / turn), hc_column_length(column)), MOST_STEPS));
}

// In a single block, the middle rank is no root, so it has no files to write.
static bool count_bytes(hc_column_spec spec, hc_place size, hc_step_load *load) {
    hc_column *column =
        hc_dry_run_column(spec, (hc_layout){size, size}, hc_in_cells(size, (hc_place){2, 2, 2, 2}));
    bool ok = column && hc_column_allocate(column, 1);
    hc_traffic before = hc_traffic_so_far;
    int steps = ok ? dry_run_steps(column) : 1;
    while (ok && column->step < steps)
        ok = hc_column_step(column);
    load->halo_bytes = (double)(hc_traffic_so_far.halo_bytes - before.halo_bytes) / steps;
    load->reduction_bytes =
        (double)(hc_traffic_so_far.reduction_bytes - before.reduction_bytes) / steps;
    hc_traffic_so_far = before;
    hc_column_free(column);
    return ok;
}

// Each of a trainer's two backward passes costs what the delivery does.
static bool count_flop(hc_column_spec spec, hc_place size, hc_step_load *load) {
    hc_column *column = hc_dry_run_column(spec, (hc_layout){size, size}, (hc_place){0});
    bool ok = column && hc_column_allocate(column, 1);
    for (int i = 0; ok && i < column->layers.count; i++) {
        const hc_layer *layer = column->layers.items[i];
        load->flop += FLOP_OF_A_NEURON * (double)hc_shape_size(layer->subdomain.shape);
        HC_EACH (const hc_conn, conn, layer->inputs)
            load->flop += (layer->needs_gradient ? 3 : 1) * hc_conn_flop(conn);
    }
    hc_column_free(column);
    return ok;
}

bool hc_measure_step(hc_column_spec spec, hc_place size, hc_step_load *load) {
    *load = (hc_step_load){0};
    hc_log_begin_part(false, "");
    bool ok = count_flop(spec, size, load) &&
              (hc_place_count(size) == 1 || count_bytes(spec, size, load));
    hc_log_end_part();
    return ok;
}

// In a ring, each rank sends twice what it puts into a reduction.
double hc_predicted_seconds(hc_step_load load, double bandwidth) {
    return (load.flop / HC_USUAL_SPEED + (load.halo_bytes + 2 * load.reduction_bytes) / bandwidth) /
           1e9;
}

typedef struct {
    hc_place size;
    int order;
    double values; // in the subdomains and halos of rank 0
} candidate;

static int compare_candidates(const void *a, const void *b) {
    const candidate *first = a, *second = b;
    return first->values == second->values  ? first->order - second->order
           : first->values < second->values ? -1
                                            : 1;
}

// Puts first the grids whose fullest rank holds least.
static bool sort_by_size(hc_column_spec spec, hc_list grids, candidate *sorted) {
    hc_log_begin_part(false, "");
    hc_column *column = hc_build_column(spec, NULL);
    hc_log_end_part();
    bool ok = column != NULL;
    for (int i = 0; ok && i < grids.count; i++) {
        sorted[i] = (candidate){*(const hc_place *)grids.items[i], i};
        column->grid = hc_grid_for_dry_run(sorted[i].size, sorted[i].size, 0);
        ok = hc_cut_layers(column);
        HC_EACH (const hc_layer, layer, column->layers)
            sorted[i].values +=
                (double)hc_shape_size(hc_shape_with_halo(layer->subdomain.shape, layer->halo));
    }
    hc_column_free(column);
    if (ok)
        qsort(sorted, (size_t)grids.count, sizeof *sorted, compare_candidates);
    return ok;
}

// If no grid can run, the request stays as it is, and its set-up will say why.
static bool take_fastest(hc_column_spec spec, const hc_column *column, int ranks,
                         hc_layout *layout) {
    HC_SCOPED(hc_pool) pool = {0};
    hc_list grids = {0};
    if (!hc_list_grids(column, ranks, *layout, &pool, &grids))
        return false;
    candidate *sorted = hc_pool_alloc(&pool, grids.count, sizeof *sorted);
    if (!sorted || !sort_by_size(spec, grids, sorted))
        return false;
    double best = INFINITY;
    for (int i = 0, tried = 0; i < grids.count && tried < SHORTLIST; i++) {
        hc_step_load load;
        if (!hc_measure_step(spec, sorted[i].size, &load)) {
            hc_error_clear();
            continue;
        }
        tried++;
        if (hc_predicted_seconds(load, HC_USUAL_BANDWIDTH) < best) {
            best = hc_predicted_seconds(load, HC_USUAL_BANDWIDTH);
            layout->size = sorted[i].size;
        }
    }
    return true;
}

bool hc_choose_layout(hc_column_spec spec, const hc_column *column, int ranks, hc_layout *layout) {
    spec.mistakes = NULL;
    return (!hc_grid_is_open(column, ranks, layout->size) ||
            take_fastest(spec, column, ranks, layout)) &&
           hc_complete_layout(column, ranks, layout);
}
