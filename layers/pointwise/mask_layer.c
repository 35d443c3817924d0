#include "layers/transfer.h"

enum { WHERE_ZERO, WHERE_NOT_ZERO, LISTED_FEATURES, OTHER_FEATURES };

typedef struct {
    hc_transfer_layer base;
    int method;
    hc_layer *mask;
    hc_array features;
    float *is_listed; // for each feature
} mask_layer;

static const hc_choice methods[] = {{"layer", WHERE_ZERO},
                                    {"invertLayer", WHERE_NOT_ZERO},
                                    {"maskFeatures", LISTED_FEATURES},
                                    {"noMaskFeatures", OTHER_FEATURES},
                                    {NULL, 0}};

#define FOR_METHOD(word, member)                                                                   \
    HC_FIELD(mask_layer, member), .flags = HC_REQUIRED, .when = {"maskMethod", HC_EQUAL_TO, word}

static const hc_param params[] = {
    HC_INCLUDE(hc_layer_head_params),
    HC_INCLUDE(hc_transfer_params),
    {"maskMethod", HC_FIELD(mask_layer, method), .choices = methods, .flags = HC_REQUIRED,
     .help = "which neurons show 0"},
    {"maskLayerName", FOR_METHOD("layer", mask), .help = "neurons show 0 where this layer does"},
    {"maskLayerName", FOR_METHOD("invertLayer", mask),
     .help = "neurons show 0 where this layer does not"},
    {"featureIdxs", FOR_METHOD("maskFeatures", features), .help = "the features that show 0"},
    {"featureIdxs", FOR_METHOD("noMaskFeatures", features), .help = "all other features show 0"},
    HC_INCLUDE(hc_layer_init_and_tail_params),
    HC_END,
};

static bool list_features(mask_layer *self) {
    hc_object *object = &self->base.layer.object;
    int count = self->base.layer.domain.shape.nf;
    if (self->features.count == 0)
        return hc_fail_at(object, "featureIdxs", "featureIdxs is empty");
    self->is_listed = hc_pool_alloc(&object->column->pool, count, sizeof *self->is_listed);
    for (int i = 0; self->is_listed && i < self->features.count; i++) {
        double feature = self->features.values[i];
        if (!(feature >= 0 && feature < count))
            return hc_fail_at(object, "featureIdxs",
                              "featureIdxs has %g, but the features are 0 to %d", feature,
                              count - 1);
        self->is_listed[(int)feature] = 1;
    }
    return self->is_listed != NULL;
}

static bool resolve(hc_object *object) {
    mask_layer *self = (mask_layer *)object;
    hc_layer *layer = &self->base.layer, *mask = self->mask;
    if (!hc_transfer_resolve(object))
        return false;
    if (!mask)
        return list_features(self);
    return hc_layer_match(layer, "maskLayerName", mask,
                          mask->domain.shape.nf == 1 ? 1 : layer->domain.shape.nf);
}

static void blank(float *values, const float *marks, int64_t count, bool where_zero) {
    for (int64_t i = 0; i < count; i++) {
        float kept = values[i];
        values[i] = (marks[i] == 0) == where_zero ? 0 : kept;
    }
}

static void activate(const hc_layer *layer, const hc_row *row) {
    const mask_layer *self = (const mask_layer *)layer;
    int64_t nf = layer->subdomain.shape.nf;
    bool where_zero = self->method == WHERE_ZERO || self->method == OTHER_FEATURES;
    hc_transfer_activate(layer, row);
    if (!self->mask) {
        for (int64_t at = 0; at < row->count; at += nf)
            blank(row->activity + at, self->is_listed, nf, where_zero);
        return;
    }
    const float *marks = hc_row_in(hc_working_activity(self->mask), row);
    if (self->mask->subdomain.shape.nf == nf) {
        blank(row->activity, marks, row->count, where_zero);
        return;
    }
    for (int x = 0; x < layer->subdomain.shape.nx; x++)
        if ((marks[x] == 0) == where_zero)
            hc_fill(row->activity + x * nf, nf, 0);
}

const hc_layer_type hc_mask_layer = {
    .type = {"MaskLayer", HC_LAYER,
             "An ANNLayer that shows 0 where another layer or a list of features says so.",
             sizeof(mask_layer), params, .resolve = resolve},
    .activate = activate,
};
