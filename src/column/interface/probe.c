#include "column/interface/probe.h"

bool hc_probe_is_due(const hc_probe *probe) {
    const hc_column *column = probe->object.column;
    if (!probe->target)
        return column->step > 0;
    return !probe->trigger.layer || (probe->needed_every_step && column->step > 0) ||
           hc_trigger_fires(probe->trigger, column->time);
}

bool hc_probe_check_value(const hc_probe *probe, const hc_object *reader, const char *param) {
    return !hc_probe_type_of(probe)->lacks_value ||
           hc_fail_at(reader, param,
                      "%s = \"%s\" names a %s, which has no value; name a norm or an energy probe",
                      param, probe->object.name, probe->object.type->keyword);
}

bool hc_probes_have_passed(const hc_column *column) {
    HC_EACH (const hc_probe, probe, column->probes)
        if (probe->failures > 0)
            return hc_fail_at(&probe->object, NULL, "its check has failed %lld time%s by t = %g",
                              (long long)probe->failures, probe->failures == 1 ? "" : "s",
                              column->time);
    return true;
}

// The layers of a checkpoint do not give a value from before the last trigger, nor one that was
// taken before another layer's phase.
static bool remember_values(hc_probe *probe) {
    bool is_stale = probe->is_remembered && probe->trigger.layer;
    bool is_read = probe->is_remembered || probe->needed_every_step;
    if (!is_stale && !(is_read && probe->reads_other_layers))
        return true;
    probe->remembered = hc_declare_number(&probe->object, "_values", HC_FLOAT64, probe->values,
                                          HC_STATE_OURS | HC_STATE_PER_ELEMENT);
    return probe->remembered != NULL;
}

bool hc_probe_allocate(hc_probe *probe) {
    hc_column *column = probe->object.column;
    probe->values = hc_pool_alloc(&column->pool, column->shape.nb, sizeof(double));
    if (!probe->values || !probe->target)
        return probe->values != NULL;
    if (!column->probe_partials)
        column->probe_partials =
            hc_pool_alloc(&column->pool, hc_product(column->probes.count, column->shape.nb),
                          HC_MOST_PROBE_SUMS * sizeof(hc_sum));
    return column->probe_partials &&
           hc_sums_create(&probe->sums, &column->pool, &column->grid, probe->target->domain,
                          hc_probe_type_of(probe)->sum_count, column->threads) &&
           remember_values(probe);
}

void hc_probe_begin_sums(hc_probe *probe) {
    hc_sums_clear(&probe->sums);
    probe->row_sums_are_current = true;
}

void hc_probe_take_row(void *context, const hc_row *row) {
    const hc_probe *probe = context;
    hc_probe_type_of(probe)->sum_row(probe, row,
                                     hc_sums_part(&probe->sums, row->thread, row->element));
}

static void sum_rows(hc_probe *probe) {
    hc_charge(&probe->object.column->profile, &probe->object.cost);
    hc_probe_begin_sums(probe);
    hc_for_each_row(probe->target, hc_probe_take_row, probe);
}

void hc_sum_due_probes(hc_layer *layer) {
    HC_EACH (hc_probe, probe, layer->probes) {
        probe->awaits_totals = hc_probe_is_due(probe);
        if (probe->awaits_totals && (!probe->row_sums_are_current || probe->reads_other_layers))
            sum_rows(probe);
    }
}

static void reduce_totals(const hc_column *column) {
    hc_sums *due = NULL;
    HC_EACH (hc_probe, probe, column->probes) {
        if (probe->awaits_totals) {
            probe->sums.next = due;
            due = &probe->sums;
        }
    }
    hc_reduce_together(due, column->probe_partials);
}

void hc_probe_evaluate(hc_probe *probe) {
    for (int b = 0; probe->target && b < probe->object.column->shape.nb; b++)
        probe->values[b] = hc_sums_total(&probe->sums, b, 0);
    probe->awaits_totals = false;
    if (hc_probe_type_of(probe)->evaluate)
        hc_probe_type_of(probe)->evaluate(probe);
}

static bool is_ready(const hc_probe *probe, hc_probe_stage stage) {
    return hc_probe_type_of(probe)->stage == stage &&
           (probe->target ? probe->awaits_totals : hc_probe_is_due(probe));
}

void hc_evaluate_probes(hc_column *column, hc_probe_stage stage) {
    hc_charge(&column->profile, &column->profile.other);
    if (stage == HC_AFTER_LAYERS)
        reduce_totals(column);
    HC_EACH (hc_probe, probe, column->probes) {
        if (is_ready(probe, stage)) {
            hc_charge(&column->profile, &probe->object.cost);
            hc_probe_evaluate(probe);
            hc_probe_type_of(probe)->report(probe);
        }
    }
}

void hc_restore_probes(hc_column *column) {
    HC_EACH (hc_probe, probe, column->probes) {
        probe->awaits_totals = probe->target && !hc_probe_type_of(probe)->lacks_value &&
                               !(probe->remembered && probe->remembered->loaded);
        if (probe->awaits_totals)
            sum_rows(probe);
    }
    reduce_totals(column);
    for (hc_probe_stage stage = HC_AFTER_LAYERS; stage <= HC_AFTER_LEARNING; stage++)
        HC_EACH (hc_probe, probe, column->probes)
            if (is_ready(probe, stage))
                hc_probe_evaluate(probe);
}
