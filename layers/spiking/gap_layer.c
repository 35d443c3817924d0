#include "column/interface/layer.h"

typedef struct {
    hc_layer layer;
    float spikelet;
} gap_layer;

static const hc_param params[] = {
    HC_INCLUDE(hc_layer_head_params),
    {"ampSpikelet", HC_FIELD(gap_layer, spikelet), .number = 50,
     .help = "added where the original is active, in mV"},
    HC_INCLUDE(hc_follower_tail_params),
    HC_END,
};

static void activate(const hc_layer *layer, const hc_row *row) {
    float spikelet = ((const gap_layer *)layer)->spikelet;
    const float *spikes = hc_row_in(hc_working_activity(layer->original), row);
    for (int64_t i = 0; i < row->count; i++)
        row->activity[i] = row->potential[i] + (spikes[i] > 0 ? spikelet : 0);
}

const hc_layer_type hc_gap_layer = {
    .type = {"GapLayer", HC_LAYER,
             "Another layer's V, with a spikelet where it fires: what a gap junction passes on.",
             sizeof(gap_layer), params},
    .borrows_potential = true,
    .activate = activate,
};
