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

static bool resolve(hc_object *object) {
    hc_warp_layer *self = (hc_warp_layer *)object;
    self->unit = 1;
    hc_warp_order_range(self, "scaleFactorMin", "scaleFactorMax");
    return self->min >= SMALLEST_FACTOR ||
           hc_fail_at(object, "scaleFactorMin", "scaleFactorMin is %g, but must be at least %g",
                      self->min, SMALLEST_FACTOR);
}

static hc_warp stretch_x(float factor) {
    return (hc_warp){.xx = 1 / factor, .yy = 1};
}

const hc_warp_type hc_scale_x_layer = {
    .layer.type = {"ScaleXLayer", HC_LAYER,
                   "The summed input, stretched along x by a random factor at each update.",
                   sizeof(hc_warp_layer), params, resolve, .allocate = hc_warp_allocate},
    HC_WARP_OPERATIONS,
    .warp_for = stretch_x,
    .log_suffix = "_WriteScaleFactorsFile",
};

static hc_warp stretch_y(float factor) {
    return (hc_warp){.xx = 1, .yy = 1 / factor};
}

const hc_warp_type hc_scale_y_layer = {
    .layer.type = {"ScaleYLayer", HC_LAYER,
                   "The summed input, stretched along y by a random factor at each update.",
                   sizeof(hc_warp_layer), params, resolve, .allocate = hc_warp_allocate},
    HC_WARP_OPERATIONS,
    .warp_for = stretch_y,
    .log_suffix = "_WriteScaleFactorsFile",
};
