// A layer's halo: how wide it is, and how it is filled.
#include "column/interface/layer.h"

static hc_layer *halo_holder(hc_layer *layer) {
    for (; layer->halo_tie; layer = layer->halo_tie)
        if (layer->halo_tie->halo_tie) // keeps the paths short
            layer->halo_tie = layer->halo_tie->halo_tie;
    return layer;
}

void hc_layer_claim_halo(hc_layer *layer, hc_point halo) {
    hc_layer *holder = halo_holder(layer);
    for (int a = 0; a < HC_AXES; a++)
        holder->halo.at[a] = hc_max(holder->halo.at[a], halo.at[a]);
}

void hc_layer_tie_halos(hc_layer *a, hc_layer *b) {
    a = halo_holder(a);
    b = halo_holder(b);
    if (a != b) {
        a->halo_tie = b;
        hc_layer_claim_halo(b, a->halo);
    }
}

void hc_layer_settle_halo(hc_layer *layer) {
    layer->halo = halo_holder(layer)->halo;
}

// Buffers start as zeros, and unless they are lent nothing else writes outside the layer.
static void fill_outside(const hc_layer *layer, hc_tensor *activity) {
    if ((layer->border_value != 0 || layer->history.is_lent) && !layer->fills_border)
        hc_halo_fill_outside(layer->halo_plan, activity, layer->border_value);
}

void hc_layer_start_halo(hc_layer *layer) {
    hc_await_halo(layer->object.column);
    fill_outside(layer, hc_history_newest(&layer->history));
    hc_halo_start(layer->halo_plan, hc_history_newest(&layer->history));
    layer->object.column->halo_in_flight = layer;
}

void hc_await_halo(hc_column *column) {
    hc_layer *layer = column->halo_in_flight;
    if (!layer)
        return;
    hc_cost *before = hc_charge(&column->profile, &layer->object.cost);
    hc_halo_finish(layer->halo_plan, hc_history_newest(&layer->history));
    hc_charge(&column->profile, before);
    column->halo_in_flight = NULL;
}

void hc_layer_fill_halo(hc_layer *layer, hc_tensor *activity) {
    fill_outside(layer, activity);
    hc_halo_exchange(layer->halo_plan, activity);
}
