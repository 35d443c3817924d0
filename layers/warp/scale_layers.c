// ScaleXLayer and ScaleYLayer.
#include "layers/warp/warp.h"

#define SMALLEST_FACTOR 0.01F
#define FIELD(member) HC_FIELD(hc_warp_layer, member)

static const hc_param params[] = {
    HC_INCLUDE(hc_layer_head_params),
    {"scaleFactorMin", FIELD(min), .flags = HC_REQUIRED,
     .help = "the smallest factor, at least 0.01"},
    {"scaleFactorMax", FIELD(max), .flags = HC_REQUIRED, .help = "the largest"},
    {"writeScaleFactorsFile", FIELD(log_name), .flags = HC_IN_OUTPUT,
     .help = "a file in the output folder that lists the factors"},
    HC_INCLUDE(hc_layer_init_and_tail_params),
    HC_END,
};

static bool resolve(hc_object *object, hc_warp (*warp_for)(float)) {
    hc_warp_layer *self = (hc_warp_layer *)object;
    self->warp_for = warp_for;
    self->unit = 1;
    self->log_suffix = "_WriteScaleFactorsFile";
    hc_warp_order_range(self, "scaleFactorMin", "scaleFactorMax");
    return self->min >= SMALLEST_FACTOR ||
           hc_fail_at(object, "scaleFactorMin", "scaleFactorMin is %g, but must be at least %g",
                      self->min, SMALLEST_FACTOR);
}

static hc_warp stretch_x(float factor) {
    return (hc_warp){.xx = 1 / factor, .yy = 1};
}

static bool resolve_x(hc_object *object) {
    return resolve(object, stretch_x);
}

const hc_layer_type hc_scale_x_layer = {
    .type = {"ScaleXLayer", HC_LAYER,
             "The summed input, stretched along x by a random factor at each update.",
             sizeof(hc_warp_layer), params, .resolve = resolve_x, HC_WARP_STAGES},
    HC_WARP_OPERATIONS,
};

static hc_warp stretch_y(float factor) {
    return (hc_warp){.xx = 1, .yy = 1 / factor};
}

static bool resolve_y(hc_object *object) {
    return resolve(object, stretch_y);
}

const hc_layer_type hc_scale_y_layer = {
    .type = {"ScaleYLayer", HC_LAYER,
             "The summed input, stretched along y by a random factor at each update.",
             sizeof(hc_warp_layer), params, .resolve = resolve_y, HC_WARP_STAGES},
    HC_WARP_OPERATIONS,
};
