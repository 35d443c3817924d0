#include "library/driver/model.h"

#include "base/log.h"
#include "column/interface/conn.h"
#include "column/setup/cuts.h"

#include <stdlib.h>

enum { FEWEST_STEPS = 4, MOST_STEPS = 10000 };
// Connections without a convolution plan are taken to run so many times below the peak.
enum { SLOWER_WITHOUT_PLAN = 2 };
// Thousands of ranks have hundreds of grids. Only so many are given a dry run.
enum { SHORTLIST = 16, FEW_RANKS = 8 };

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

static double peak_flop_so_far(const hc_column *column) {
    double flop = 0;
    HC_EACH (const hc_object, object, column->objects)
        flop += object->cost.peak_flop > 0 ? object->cost.peak_flop
                                           : SLOWER_WITHOUT_PLAN * object->cost.flop;
    return flop;
}

static void raise_to_mean(double *most, double total, int steps) {
    *most = fmax(*most, total / steps);
}

static bool raise_to_rank(hc_column_spec spec, hc_place size, hc_place at, hc_step_load *load) {
    hc_column *column = hc_dry_run_column(spec, (hc_layout){size, size}, at);
    if (!column)
        return false;
    bool ok = hc_column_allocate(column, 1);
    hc_traffic before = hc_traffic_so_far, *counted = &hc_traffic_so_far;
    *counted = (hc_traffic){0};
    int steps = ok ? dry_run_steps(column) : 1;
    while (ok && column->step < steps)
        ok = hc_column_step(column);
    raise_to_mean(&load->peak_flop, peak_flop_so_far(column), steps);
    raise_to_mean(&load->streamed_bytes, column->profile.streamed * sizeof(float), steps);
    raise_to_mean(&load->rounds, (double)counted->rounds, steps);
    raise_to_mean(&load->messages, (double)counted->messages, steps);
    raise_to_mean(&load->message_bytes, (double)counted->message_bytes, steps);
    raise_to_mean(&load->halo_bytes, (double)counted->halo_bytes, steps);
    raise_to_mean(&load->reduction_bytes, (double)counted->reduction_bytes, steps);
    *counted = before;
    hc_column_free(column);
    return ok;
}

// The first rank has the largest parts, one in the middle the most neighbours, and the last a shard
// of even the smallest sum. Among many, those three stand for all.
static bool is_sampled(hc_place size, int rank) {
    int ranks = hc_place_count(size);
    return ranks <= FEW_RANKS || rank == 0 || rank == ranks - 1 ||
           rank == hc_place_index(size, hc_in_cells(size, (hc_place){2, 2, 2, 2}));
}

bool hc_measure_step(hc_column_spec spec, hc_place size, hc_step_load *load) {
    *load = (hc_step_load){0};
    hc_log_begin_part(false, "");
    bool ok = true;
    for (int rank = 0; ok && rank < hc_place_count(size); rank++)
        ok = !is_sampled(size, rank) || raise_to_rank(spec, size, hc_place_at(size, rank), load);
    hc_log_end_part();
    return ok;
}

hc_step_seconds hc_predicted_seconds(hc_step_load load, hc_speeds speeds) {
    hc_step_seconds parts = {
        .arithmetic = load.peak_flop / (1e9 * speeds.gflops * speeds.threads),
        .memory = load.streamed_bytes / (1e9 * speeds.memory_speed * speeds.threads),
        .transfer = load.message_bytes / (1e9 * speeds.bandwidth),
        .latency = 1e-6 * (load.rounds * speeds.latency + load.messages / speeds.message_rate)};
    parts.total = parts.arithmetic + parts.memory + parts.transfer + parts.latency;
    return parts;
}

typedef struct {
    hc_place *size;
    int order;
    double values; // in the subdomains and halos of rank 0
} candidate;

static int compare_candidates(const void *a, const void *b) {
    const candidate *first = a, *second = b;
    return first->values == second->values  ? first->order - second->order
           : first->values < second->values ? -1
                                            : 1;
}

bool hc_sort_grids(hc_column_spec spec, hc_list grids) {
    HC_SCOPED(hc_pool) pool = {0};
    candidate *sorted = hc_pool_alloc(&pool, grids.count, sizeof *sorted);
    if (!sorted)
        return false;
    hc_log_begin_part(false, "");
    hc_column *column = hc_build_column(spec, NULL);
    hc_log_end_part();
    bool ok = column != NULL;
    for (int i = 0; ok && i < grids.count; i++) {
        sorted[i] = (candidate){grids.items[i], i};
        column->grid = hc_grid_for_dry_run(*sorted[i].size, *sorted[i].size, 0);
        ok = hc_cut_layers(column);
        HC_EACH (const hc_layer, layer, column->layers)
            sorted[i].values +=
                (double)hc_shape_size(hc_shape_with_halo(layer->subdomain.shape, layer->halo));
    }
    hc_column_free(column);
    if (!ok)
        return false;
    qsort(sorted, (size_t)grids.count, sizeof *sorted, compare_candidates);
    for (int i = 0; i < grids.count; i++)
        grids.items[i] = sorted[i].size;
    return true;
}

// If no grid can run, the request stays as it is, and its set-up will say why.
static bool take_fastest(hc_column_spec spec, const hc_column *column, int ranks,
                         hc_layout *layout) {
    HC_SCOPED(hc_pool) pool = {0};
    hc_list grids = {0};
    if (!hc_list_grids(column, ranks, *layout, &pool, &grids) || !hc_sort_grids(spec, grids))
        return false;
    double best = INFINITY;
    for (int i = 0, tried = 0; i < grids.count && tried < SHORTLIST; i++) {
        const hc_place *size = grids.items[i];
        hc_step_load load;
        if (!hc_measure_step(spec, *size, &load)) {
            hc_error_clear();
            continue;
        }
        tried++;
        double seconds = hc_predicted_seconds(load, HC_USUAL_SPEEDS).total;
        if (seconds < best) {
            best = seconds;
            layout->size = *size;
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
