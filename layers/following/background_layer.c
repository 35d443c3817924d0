#include "column/interface/layer.h"

typedef struct {
    hc_layer layer;
    int copies;
} background_layer;

static const hc_param params[] = {
    HC_INCLUDE(hc_layer_head_params),
    {"repFeatureNum", HC_FIELD(background_layer, copies), .number = 1, HC_AT_LEAST(1),
     .help = "how often each feature is repeated"},
    HC_INCLUDE(hc_follower_tail_params),
    HC_END,
};

static bool resolve(hc_object *object) {
    hc_layer *layer = (hc_layer *)object, *original = layer->original;
    int copies = ((background_layer *)object)->copies, theirs = original->domain.shape.nf;
    int64_t features = (theirs + 1LL) * copies;
    if (layer->domain.shape.nf != features)
        return hc_fail_at(object, "nf",
                          "nf is %d, but must be %lld: repFeatureNum = %d times one more than the "
                          "%d of %s",
                          layer->domain.shape.nf, (long long)features, copies, theirs,
                          original->object.name);
    hc_layer_keep_published(original, 0, layer->phase);
    return hc_layer_match(layer, "originalLayerName", original, 0);
}

static void activate(const hc_layer *layer, const hc_row *row) {
    int copies = ((const background_layer *)layer)->copies,
        theirs = layer->original->subdomain.shape.nf;
    const float *from = hc_row_in(hc_published(layer->original, 0), row);
    float *to = row->activity;
    for (int x = 0; x < layer->subdomain.shape.nx; x++, from += theirs) {
        bool is_background = true;
        for (int f = 0; f < theirs; f++)
            is_background &= from[f] == 0;
        for (int f = -1; f < theirs; f++)
            for (int copy = 0; copy < copies; copy++)
                *to++ = f < 0 ? (float)is_background : from[f];
    }
}

const hc_layer_type hc_background_layer = {
    .type = {"BackgroundLayer", HC_LAYER,
             "Another layer's features, after one that is 1 where all of them are 0.",
             sizeof(background_layer), params, .resolve = resolve},
    .starts_silent = true,
    .activate = activate,
};
