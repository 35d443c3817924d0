// The timestep and its hooks.
#include "column/interface/column.h"

#include "base/denormals.h"
#include "column/interface/conn.h"
#include "column/step/divergence.h"
#include "column/step/tiles.h"

typedef struct {
    hc_hook *call;
    void *context;
} attachment;

bool hc_column_attach(hc_column *column, hc_event event, hc_hook *hook, void *context) {
    attachment *added = hc_list_new(&column->pool, &column->hooks[event], sizeof *added);
    if (added)
        *added = (attachment){hook, context};
    return added != NULL;
}

static bool announce(hc_column *column, hc_event event) {
    hc_profile *profile = &column->profile;
    hc_charge(profile, event == HC_ON_OUTPUT     ? &profile->output
                       : event == HC_BEFORE_STEP ? &profile->checkpoints
                                                 : &profile->other);
    HC_EACH (const attachment, hook, column->hooks[event])
        if (!hook->call(column, hook->context))
            return false;
    return true;
}

static const hc_tensor *reset_values(const hc_layer *layer, double time) {
    const hc_layer *source = layer->reset_source;
    if (!source || !hc_trigger_fires(layer->trigger, time))
        return NULL;
    return source->potential_owner ? &source->potential_owner->potential
                                   : hc_working_activity(source);
}

static bool update_layer(hc_layer *layer, double time) {
    if (!hc_layer_is_due(layer, time))
        return true;
    layer->last_update = time;
    if (layer->unchanging)
        return true;
    hc_charge(&layer->object.column->profile, &layer->object.cost);
    hc_history_advance(&layer->history);
    layer->awaits_halo = true;
    const hc_layer_type *type = hc_layer_type_of(layer);
    if (!type->load) {
        hc_update_tiles(layer, reset_values(layer, time));
        if (hc_take_float_exceptions() || layer->object.column->scans_every_step)
            layer->object.suspicion = HC_SUSPECTED;
        return true;
    }
    layer->object.suspicion = HC_SUSPECTED;
    layer->object.column->input_step = layer->object.column->step;
    hc_await_halo(layer->object.column);
    HC_EACH (hc_probe, probe, layer->probes)
        probe->row_sums_are_current = false;
    return layer->object.column->is_dry_run ||
           type->load(layer, hc_history_newest(&layer->history));
}

static void publish(hc_layer *layer) {
    if (layer->awaits_halo && hc_layer_has_halo(layer)) {
        hc_charge(&layer->object.column->profile, &layer->object.cost);
        hc_layer_start_halo(layer);
    }
    layer->awaits_halo = false;
    hc_history_publish(&layer->history);
}

static bool run_phases(hc_column *column) {
    hc_layer **layers = (hc_layer **)column->layers.items;
    for (int first = 0, end = 0; first < column->layers.count; first = end) {
        for (; end < column->layers.count && layers[end]->phase == layers[first]->phase; end++)
            if (!update_layer(layers[end], column->time))
                return false;
        for (int i = first; i < end; i++)
            publish(layers[i]);
        for (int i = first; i < end; i++)
            hc_sum_due_probes(layers[i]);
    }
    hc_await_halo(column);
    return true;
}

static void learn(hc_column *column) {
    uint64_t mode = hc_flush_denormals();
    HC_EACH (hc_conn, conn, column->conns) {
        if (hc_conn_type_of(conn)->learn) {
            hc_charge(&column->profile, &conn->object.cost);
            conn->has_learned = hc_conn_type_of(conn)->learn(conn);
        }
    }
    HC_EACH (hc_conn, conn, column->conns) {
        if (conn->has_learned && hc_conn_type_of(conn)->normalize) {
            hc_charge(&column->profile, &conn->object.cost);
            hc_conn_type_of(conn)->normalize(conn);
        }
    }
    hc_restore_denormals(mode);
    HC_EACH (hc_conn, conn, column->conns) {
        if (conn->weights) {
            hc_charge(&column->profile, &conn->object.cost);
            hc_weights_refresh(conn->weights);
        }
    }
    hc_charge(&column->profile, &column->profile.other);
}

// Hooks after the phases may change weights too, as a trainer does.
static bool run_learning(hc_column *column) {
    hc_take_float_exceptions();
    if (!announce(column, HC_AFTER_PHASES))
        return false;
    learn(column);
    if (hc_take_float_exceptions())
        HC_EACH (hc_object, object, column->objects)
            object->suspicion = HC_SUSPECTED;
    return true;
}

bool hc_column_write_first_output(hc_column *column) {
    HC_EACH (hc_layer, layer, column->layers)
        hc_sum_due_probes(layer);
    hc_evaluate_probes(column, HC_AFTER_LAYERS);
    return announce(column, HC_ON_OUTPUT) && hc_agree(column->grid.all, true);
}

bool hc_column_step(hc_column *column) {
    column->progress_is_due = column->time >= column->next_progress;
    if (column->progress_is_due)
        column->next_progress += column->progress_interval;
    column->time += column->dt;
    column->step++;
    hc_scan_suspects(column);
    hc_evaluate_probes(column, HC_BEFORE_LAYERS);
    hc_take_float_exceptions(); // those that no layer has caused
    if (!run_phases(column))
        return false;
    hc_evaluate_probes(column, HC_AFTER_LAYERS);
    if (!run_learning(column))
        return false;
    hc_scan_suspects(column);
    hc_evaluate_probes(column, HC_AFTER_LEARNING);
    return announce(column, HC_ON_OUTPUT) && announce(column, HC_AFTER_STEP) &&
           hc_agree_on_scans(column);
}

bool hc_column_is_over(const hc_column *column) {
    return column->stopping || column->has_met_goal ||
           column->time >= column->stop_time - column->dt / 2;
}

bool hc_column_advance(hc_column *column, int64_t steps) {
    for (; steps > 0 && !hc_column_is_over(column); steps--)
        if (!announce(column, HC_BEFORE_STEP) ||
            (!hc_column_is_over(column) && !hc_column_step(column)))
            return false;
    return true;
}

bool hc_column_finish(hc_column *column) {
    return hc_check_finite(column, NULL) && announce(column, HC_AFTER_LAST_STEP);
}
