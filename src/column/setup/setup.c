// The stages that take a column from its resolved groups to time 0.
#include "column/interface/column.h"

#include "column/interface/conn.h"
#include "column/interface/shift.h"
#include "column/setup/cuts.h"
#include "column/step/divergence.h"
#include "column/step/tiles.h"

static bool allocate_object(hc_object *object) {
    hc_family family = object->type->family;
    return ((family != HC_LAYER || hc_layer_allocate((hc_layer *)object)) &&
            (family != HC_PROBE || hc_probe_allocate((hc_probe *)object)) &&
            (!object->type->allocate || object->type->allocate(object))) ||
           hc_blame(object, NULL);
}

static bool allocate_drives(hc_column *column) {
    int64_t length = 0;
    HC_EACH (const hc_layer, layer, column->layers) {
        int planes = hc_max(1, hc_layer_type_of(layer)->separate_channels);
        length = hc_max64(length, planes * hc_tile_capacity(layer));
    }
    return hc_arrays_create(&column->drives, &column->pool, column->threads, length);
}

bool hc_column_allocate(hc_column *column, int threads) {
    column->threads = threads;
    bool ok = hc_cut_layers(column) && hc_declare_number(&column->object, "_nextProgressTime",
                                                         HC_FLOAT64, &column->next_progress, 0);
    // Trainers come last, since the others decide how their gradients are summed.
    for (int trainers = false; trainers <= true; trainers++)
        HC_EACH (hc_object, object, column->objects)
            if ((object->type->family == HC_TRAINER) == trainers)
                ok = ok && allocate_object(object);
    HC_EACH (const hc_layer, layer, column->layers)
        HC_EACH (hc_conn, conn, layer->inputs)
            ok = ok && (hc_plan_shift(conn) || hc_blame(&conn->object, NULL));
    return hc_agree(column->grid.all, ok && allocate_drives(column));
}

static void set_first_activity(hc_layer *layer) {
    const hc_layer_type *type = hc_layer_type_of(layer);
    if (!type->load && !type->starts_silent && (type->activate || layer->potential_owner))
        hc_activate_tiles(layer);
}

static bool initialize_object(hc_object *object) {
    hc_method *init_v = object->type->family == HC_LAYER ? ((hc_layer *)object)->init_v : NULL;
    return (!init_v || init_v->type->apply(init_v, object)) &&
           (!object->type->initialize || object->type->initialize(object));
}

bool hc_column_initialize(hc_column *column) {
    HC_EACH (hc_object, object, column->objects) {
        if (!hc_agree(column->grid.all, initialize_object(object)))
            return false;
        if (object->type->family == HC_LAYER)
            set_first_activity((hc_layer *)object);
    }
    HC_EACH (hc_layer, layer, column->layers) {
        // One that stands before the layer that it borrows from has seen no potential yet.
        if (layer->potential_owner && layer->potential_owner->object.index > layer->object.index)
            set_first_activity(layer);
    }
    return true;
}

// What was published before time 0 is zero, border and all.
static void rebuild_halos(hc_layer *layer) {
    const hc_column *column = layer->object.column;
    for (int slot = 0; slot < layer->history.depth; slot++) {
        hc_tensor *activity = hc_history_slot(&layer->history, slot);
        if (slot <= column->step)
            hc_layer_fill_halo(layer, activity);
        else
            hc_halo_exchange(layer->halo_plan, activity);
    }
}

bool hc_column_prepare(hc_column *column) {
    bool ok = true;
    HC_EACH (hc_object, object, column->objects)
        ok = ok && (!object->type->restore || object->type->restore(object));
    if (!hc_agree(column->grid.all, ok))
        return false;
    HC_EACH (hc_conn, conn, column->conns)
        if (!column->resuming && hc_conn_type_of(conn)->normalize)
            hc_conn_type_of(conn)->normalize(conn);
    HC_EACH (hc_conn, conn, column->conns)
        if (conn->weights)
            hc_weights_refresh(conn->weights);
    HC_EACH (hc_layer, layer, column->layers)
        rebuild_halos(layer);
    if (column->resuming)
        hc_restore_probes(column);
    return hc_check_finite(column,
                           column->resuming
                               ? "the checkpoint holds such values, so name an earlier one with -c"
                               : "check its initial values");
}
