#include "layers/transfer.h"

#define FIELD(member) HC_FIELD(hc_transfer_layer, member)
#define IF_VERTICES .when = {"verticesV", HC_SET}
#define IF_THRESHOLDS .when = {"verticesV", HC_UNSET}

const hc_param hc_transfer_params[] = {
    {"verticesV", FIELD(vertices_v),
     .help = "the V of the corners of a piecewise linear function, in place of thresholds"},
    {"verticesA", FIELD(vertices_a), .flags = HC_REQUIRED, IF_VERTICES,
     .help = "the activity at those corners"},
    {"slopeNegInf", FIELD(slope_below), .number = 1, IF_VERTICES,
     .help = "the slope before the first corner"},
    {"slopePosInf", FIELD(slope_above), .number = 1, IF_VERTICES,
     .help = "the slope after the last corner"},
    {"VThresh", FIELD(given.threshold), .flags = HC_CHANGEABLE, .number = -HC_INFINITY,
     IF_THRESHOLDS, .help = "the threshold"},
    {"AMin", FIELD(given.low), .flags = HC_CHANGEABLE, .like = "VThresh", IF_THRESHOLDS,
     .help = "the activity below the threshold"},
    {"AMax", FIELD(given.high), .flags = HC_CHANGEABLE, .number = HC_INFINITY, IF_THRESHOLDS,
     .help = "the largest activity"},
    {"AShift", FIELD(given.shift), .flags = HC_CHANGEABLE, IF_THRESHOLDS,
     .help = "subtracted from V above the threshold"},
    {"VWidth", FIELD(given.width), .flags = HC_CHANGEABLE, IF_THRESHOLDS,
     .help = "the width of a ramp that joins the two parts"},
    HC_END,
};

const hc_param hc_transfer_layer_params[] = {
    HC_INCLUDE(hc_layer_head_params),
    HC_INCLUDE(hc_transfer_params),
    HC_INCLUDE(hc_layer_init_params),
    HC_END,
};

const hc_threshold *hc_threshold_of(const hc_layer *layer) {
    const hc_binding *binding = hc_find_binding(&layer->object, "VThresh");
    bool is_transfer = binding && binding->param == hc_find_param(hc_transfer_params, "VThresh");
    return is_transfer ? &((const hc_transfer_layer *)layer)->given : NULL;
}

hc_threshold hc_transfer_rule(const hc_layer *layer) {
    hc_threshold rule = hc_with_rising_ramp(((const hc_transfer_layer *)layer)->given);
    // PetaVision prints minus infinity with six digits, which reads back as a little more.
    if (rule.threshold <= -0.999F * HC_INFINITY)
        rule = (hc_threshold){.threshold = -INFINITY, .high = rule.high};
    return rule;
}

static bool resolve_vertices(hc_transfer_layer *self) {
    hc_object *object = &self->layer.object;
    const double *v = self->vertices_v.values, *a = self->vertices_a.values;
    int count = self->vertices_v.count;
    if (self->vertices_a.count != count)
        return hc_fail_at(object, "verticesA", "verticesV has %d values, but verticesA has %d",
                          count, self->vertices_a.count);
    self->segments = hc_pool_alloc(&object->column->pool, count + 1, sizeof *self->segments);
    if (!self->segments)
        return false;
    self->segments[0] = (hc_segment){(float)v[0], (float)a[0], self->slope_below};
    for (int i = 0; i < count; i++) {
        hc_segment segment = {(float)v[i], (float)a[i], self->slope_above};
        if (i + 1 < count && v[i + 1] < v[i])
            return hc_fail_at(object, "verticesV", "verticesV must not decrease, but %g follows %g",
                              v[i + 1], v[i]);
        if (i + 1 < count && v[i + 1] > v[i])
            segment.slope = (float)((a[i + 1] - a[i]) / (v[i + 1] - v[i]));
        self->segments[i + 1] = segment;
    }
    return true;
}

bool hc_transfer_resolve(hc_object *object) {
    hc_transfer_layer *self = (hc_transfer_layer *)object;
    if (self->vertices_v.count > 0)
        return resolve_vertices(self);
    if (hc_is_given(object, "verticesA"))
        return hc_fail_at(object, "verticesA", "verticesA is given without verticesV");
    return true;
}

void hc_transfer_activate(const hc_layer *layer, const hc_row *row) {
    const hc_transfer_layer *self = (const hc_transfer_layer *)layer;
    hc_threshold rule = hc_transfer_rule(layer);
    if (self->segments)
        row->kernels->neurons.piecewise(row->count, self->segments, self->vertices_v.count + 1,
                                        row->potential, row->activity);
    else
        row->kernels->neurons.threshold(row->count, &rule, row->potential, row->activity);
}
