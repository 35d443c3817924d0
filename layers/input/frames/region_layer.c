#include "layers/input/frames/frame_layer.h"

typedef struct {
    hc_layer layer;
    float given_border;
} region_layer;

#define THE_ORIGINALS                                                                              \
    .flags = HC_UNPRINTED, .derived = "the original's", .help = "must be the original's"

static const hc_param params[] = {
    HC_INCLUDE(hc_layer_size_params),
    {"phase", HC_FIELD(hc_layer, phase), THE_ORIGINALS},
    {"mirrorBCflag", HC_FIELD(hc_layer, mirror), THE_ORIGINALS},
    {"valueBC", HC_FIELD(region_layer, given_border), THE_ORIGINALS},
    HC_INCLUDE_AT(hc_layer, output, hc_output_time_params),
    HC_INCLUDE(hc_layer_original_params),
    HC_END,
};

static bool check_same(const hc_layer *layer, const char *param, double value, double wanted) {
    return !hc_is_given(&layer->object, param) || value == wanted ||
           hc_fail_at(&layer->object, param, "%s is %g, but must be that of %s, which is %g", param,
                      value, layer->original->object.name, wanted);
}

static bool resolve(hc_object *object) {
    region_layer *self = (region_layer *)object;
    hc_layer *layer = &self->layer, *original = layer->original;
    hc_frame_layer *input = hc_resolve_frame_layer(object, "originalLayerName", original);
    if (!input || !hc_layer_match(layer, "originalLayerName", original, layer->domain.shape.nf) ||
        !check_same(layer, "broadcastFlag", layer->domain.replicated,
                    original->domain.replicated) ||
        !check_same(layer, "phase", layer->phase, original->phase) ||
        !check_same(layer, "mirrorBCflag", layer->mirror, original->mirror) ||
        !check_same(layer, "valueBC", self->given_border, input->unused_border))
        return false;
    layer->phase = original->phase;
    layer->mirror = original->mirror;
    layer->periodic = original->periodic;
    layer->fills_border = original->fills_border;
    layer->period = 0;
    hc_layer_tie_halos(layer, original);
    return hc_list_add(&object->column->pool, &input->regions, layer);
}

const hc_layer_type hc_input_region_layer = {
    .type = {"InputRegionLayer", HC_LAYER,
             "Is 1 where an input layer shows its frame, and 0 where it shows padValue.",
             sizeof(region_layer), params, .resolve = resolve},
    .starts_silent = true,
    .saves_only_delays = true,
};
