#include "column/probe.h"

#include "column/tiles.h"

#include <string.h>

bool hc_probe_is_due(const hc_probe *probe) {
    const hc_column *column = probe->object.column;
    if (!probe->target)
        return column->step > 0;
    return !probe->trigger.layer || (probe->needed_every_step && column->step > 0) ||
           hc_trigger_fires(probe->trigger, column->time);
}

bool hc_probe_allocate(hc_probe *probe) {
    hc_column *column = probe->object.column;
    probe->values = hc_pool_alloc(&column->pool, column->shape.nb, sizeof(double));
    if (!probe->values || !probe->target)
        return probe->values != NULL;
    hc_shape tile = hc_tile_of(&column->grid, probe->target->domain).shape;
    probe->row_sums = hc_pool_alloc(&column->pool, hc_row_count(tile), sizeof(double));
    if (!probe->is_remembered || !probe->trigger.layer)
        return probe->row_sums != NULL;
    probe->remembered = hc_declare(&probe->object, "_values",
                                   (hc_state){.kind = HC_STATE_NUMBERS,
                                              .flags = HC_STATE_OURS | HC_STATE_PER_ELEMENT,
                                              .data = probe->values,
                                              .number_type = HC_FLOAT64,
                                              .count = 1});
    return probe->row_sums && probe->remembered;
}

void hc_sum_due_probes(hc_layer *layer) {
    HC_EACH (hc_probe, probe, layer->probes)
        if (hc_probe_is_due(probe) && (!probe->row_sums_are_current || probe->reads_other_layers))
            hc_sum_rows(probe);
}

// Rows are added in a fixed order, so the totals do not depend on the threads.
static void add_rows(const hc_probe *probe, double *totals) {
    const hc_column *column = probe->object.column;
    const hc_layer *layer = probe->target;
    memset(totals, 0, (size_t)column->shape.nb * sizeof *totals);
    if (!hc_counts_in_sums(&column->grid, layer->domain))
        return;
    hc_box tile = layer->tile;
    const double *row_sum = probe->row_sums;
    for (int b = tile.first_element; b < tile.first_element + tile.shape.nb; b++)
        for (int64_t row = 0; row < (int64_t)tile.shape.nz * tile.shape.ny; row++)
            totals[b] += *row_sum++;
}

// One reduction serves all probes of layers.
static void reduce_sums(hc_column *column, bool (*is_wanted)(const hc_probe *)) {
    int64_t count = 0, batch = column->shape.nb;
    HC_EACH (hc_probe, probe, column->probes)
        if (probe->target && is_wanted(probe))
            add_rows(probe, column->probe_totals + batch * count++);
    hc_sum_doubles(column->grid.all, column->probe_totals, batch * count);
    count = 0;
    HC_EACH (hc_probe, probe, column->probes)
        if (probe->target && is_wanted(probe))
            memcpy(probe->values, column->probe_totals + batch * count++,
                   (size_t)batch * sizeof(double));
}

static void evaluate(hc_probe *probe) {
    if (hc_probe_type_of(probe)->evaluate)
        hc_probe_type_of(probe)->evaluate(probe);
}

void hc_evaluate_probes(hc_column *column, hc_probe_stage stage) {
    if (stage == HC_AFTER_LAYERS)
        reduce_sums(column, hc_probe_is_due);
    HC_EACH (hc_probe, probe, column->probes) {
        const hc_probe_type *type = hc_probe_type_of(probe);
        if (type->stage == stage && hc_probe_is_due(probe)) {
            evaluate(probe);
            type->report(probe);
        }
    }
}

static bool must_be_recomputed(const hc_probe *probe) {
    return probe->target ? !(probe->remembered && probe->remembered->loaded)
                         : hc_probe_is_due(probe);
}

void hc_restore_probes(hc_column *column) {
    HC_EACH (hc_probe, probe, column->probes)
        if (probe->target)
            hc_sum_rows(probe);
    reduce_sums(column, must_be_recomputed);
    for (hc_probe_stage stage = HC_AFTER_LAYERS; stage <= HC_AFTER_LEARNING; stage++)
        HC_EACH (hc_probe, probe, column->probes)
            if (hc_probe_type_of(probe)->stage == stage && must_be_recomputed(probe))
                evaluate(probe);
}
