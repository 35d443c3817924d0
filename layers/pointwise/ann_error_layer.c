#include "layers/transfer.h"

typedef struct {
    hc_transfer_layer base;
    float scale;
} ann_error_layer;

static const hc_param params[] = {
    HC_INCLUDE(hc_transfer_layer_params),
    {"errScale", HC_FIELD(ann_error_layer, scale), .number = 1, .help = "multiplies the input"},
    HC_INCLUDE(hc_layer_tail_params),
    HC_END,
};

static void integrate(const hc_layer *layer, const hc_row *row) {
    float scale = ((const ann_error_layer *)layer)->scale;
    for (int64_t i = 0; i < row->count; i++)
        row->potential[i] = scale * row->drive[i];
}

const hc_layer_type hc_ann_error_layer = {
    .type = {"ANNErrorLayer", HC_LAYER, "An ANNLayer whose V is the summed input times a factor.",
             sizeof(ann_error_layer), params, .resolve = hc_transfer_resolve},
    .integrate = integrate,
    .activate = hc_transfer_activate,
};
