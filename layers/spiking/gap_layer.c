#include "column/interface/layer.h"

typedef struct {
    hc_layer layer;
    float spikelet;
} gap_layer;

static const hc_param params[] = {
    HC_INCLUDE(hc_layer_shape_params),
    HC_INCLUDE(hc_layer_trigger_params),
    {"ampSpikelet", HC_FIELD(gap_layer, spikelet), .number = 50,
     .help = "added where the original is active, in mV"},
    HC_INCLUDE(hc_layer_output_params),
    HC_INCLUDE(hc_layer_original_params),
    HC_END,
};

static bool initialize(hc_object *object) {
    const hc_layer *layer = (hc_layer *)object;
    if (layer->subdomain.shape.nb > 1 && hc_layer_has_halo(layer->original))
        hc_note_departure(object, NULL,
                          "gives a GapLayer the wrong spikes if its original has a border and a "
                          "rank holds several batch elements");
    return true;
}

static void activate(const hc_layer *layer, const hc_row *row) {
    float spikelet = ((const gap_layer *)layer)->spikelet;
    const float *spikes = hc_row_in(hc_working_activity(layer->original), row);
    for (int64_t i = 0; i < row->count; i++)
        row->activity[i] = row->potential[i] + (spikes[i] > 0 ? spikelet : 0);
}

const hc_layer_type hc_gap_layer = {
    .type = {"GapLayer", HC_LAYER,
             "Another layer's V, with a spikelet where it fires: what a gap junction passes on.",
             sizeof(gap_layer), params, .initialize = initialize},
    .borrows_potential = true,
    .activate = activate,
};
