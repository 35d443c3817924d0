// FirmThresholdCostLayer, and the form that takes its threshold from another layer.
#include "column/interface/layer.h"
#include "layers/transfer.h"

typedef struct {
    hc_layer layer;
    float threshold, width;
} cost_layer;

#define FIELD(member) HC_FIELD(cost_layer, member)

static const hc_param params[] = {
    HC_INCLUDE(hc_layer_head_params),
    {"VThresh", FIELD(threshold), .flags = HC_REQUIRED, .help = "the threshold"},
    {"VWidth", FIELD(width), .help = "the cost is flat beyond VThresh + VWidth"},
    HC_INCLUDE(hc_layer_init_and_tail_params),
    HC_END,
};

static const hc_param dependent_params[] = {
    HC_INCLUDE(hc_layer_head_params),
    {"VThresh", FIELD(threshold), .flags = HC_UNPRINTED, .derived = "the original's",
     .help = "if given, it must be the original's"},
    {"VWidth", FIELD(width), .derived = "the original's",
     .help = "if given, it must be the original's"},
    HC_INCLUDE(hc_layer_init_and_tail_params),
    HC_INCLUDE(hc_layer_original_params),
    HC_END,
};

static bool inherit(hc_layer *layer, const char *param, float *own, float original) {
    if (hc_is_given(&layer->object, param) && *own != original)
        return hc_fail_at(&layer->object, param, "%s is %g, but the original, %s, has %g", param,
                          *own, layer->original->object.name, original);
    *own = original;
    return true;
}

static bool take_threshold(hc_layer *layer) {
    cost_layer *self = (cost_layer *)layer;
    const hc_threshold *rule = hc_threshold_of(layer->original);
    if (!rule || rule->low != 0 || rule->shift != 0 || rule->high < 0.999F * HC_INFINITY)
        return hc_fail_at(&layer->object, "originalLayerName",
                          "its original, %s, needs a firm threshold: VThresh with AMin = 0, "
                          "AShift = 0 and AMax = infinity",
                          layer->original->object.name);
    return inherit(layer, "VThresh", &self->threshold, rule->threshold) &&
           inherit(layer, "VWidth", &self->width, rule->width);
}

static bool restore(hc_object *object) {
    return take_threshold((hc_layer *)object);
}

static void activate(const hc_layer *layer, const hc_row *row) {
    const cost_layer *self = (const cost_layer *)layer;
    float limit = self->threshold + self->width, flat = limit / 2;
    for (int64_t i = 0; i < row->count; i++) {
        float size = fabsf(row->potential[i]), rising = size - size * size / (2 * limit);
        row->activity[i] = size >= limit ? flat : rising;
    }
}

const hc_layer_type hc_firm_threshold_cost_layer = {
    .type = {"FirmThresholdCostLayer", HC_LAYER,
             "The activity is the cost of V that a firm threshold minimises.", sizeof(cost_layer),
             .params = params},
    .activate = activate,
};

const hc_layer_type hc_dependent_cost_layer = {
    .type = {"DependentFirmThresholdCostLayer", HC_LAYER,
             "A FirmThresholdCostLayer with another layer's VThresh and VWidth.",
             sizeof(cost_layer), .params = dependent_params, .restore = restore},
    .check = take_threshold,
    .activate = activate,
};
