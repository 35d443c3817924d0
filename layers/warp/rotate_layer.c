#include "layers/warp/warp.h"

enum { DEGREES, RADIANS };

typedef struct {
    hc_warp_layer base;
    int units;
} rotate_layer;

static const hc_choice units[] = {{"degrees", DEGREES},
                                  {"degree", DEGREES},
                                  {"radians", RADIANS},
                                  {"radian", RADIANS},
                                  {NULL, 0}};

#define FIELD(member) HC_FIELD(rotate_layer, member)

static const hc_param params[] = {
    HC_INCLUDE(hc_layer_head_params),
    {"angleMin", FIELD(base.min), .flags = HC_REQUIRED, .help = "the smallest angle"},
    {"angleMax", FIELD(base.max), .flags = HC_REQUIRED, .help = "the largest"},
    {"angleUnits", FIELD(units), .choices = units, .flags = HC_REQUIRED | HC_ANY_CASE,
     .help = "the unit of both"},
    {"writeAnglesFile", FIELD(base.log_name), .flags = HC_IN_OUTPUT,
     .help = "a file in the output folder that lists the angles, in radians"},
    HC_INCLUDE(hc_layer_init_and_tail_params),
    HC_END,
};

static hc_warp rotation(float angle) {
    float cosine = cosf(angle), sine = sinf(angle);
    return (hc_warp){cosine, -sine, sine, cosine};
}

static bool resolve(hc_object *object) {
    hc_warp_layer *self = (hc_warp_layer *)object;
    self->unit = ((rotate_layer *)object)->units == DEGREES ? (float)(M_PI / 180) : 1;
    hc_warp_order_range(self, "angleMin", "angleMax");
    return true;
}

const hc_warp_type hc_rotate_layer = {
    .layer.type = {"RotateLayer", HC_LAYER,
                   "The summed input, turned by a random angle at each update.",
                   sizeof(rotate_layer), params, resolve, .allocate = hc_warp_allocate},
    HC_WARP_OPERATIONS,
    .warp_for = rotation,
    .log_suffix = "_WriteAnglesFile",
};
