#include "column/interface/layer.h"

typedef struct {
    hc_layer layer;
    float min, max, sigma;
    int delay;
    bool rests_at_zero, ignores_zero, is_normal;
} binning_layer;

#define FIELD(member) HC_FIELD(binning_layer, member)

static const hc_param params[] = {
    HC_INCLUDE(hc_layer_head_params),
    {"binMin", FIELD(min), .help = "where the first bin begins"},
    {"binMax", FIELD(max), .number = 1, .help = "where the last bin ends"},
    {"delay", FIELD(delay), HC_BETWEEN(0, HC_LONGEST_DELAY), .help = "in steps, not in time"},
    {"binSigma", FIELD(sigma), .help = "the width of a Gaussian, in bins; 0 for one sharp bin"},
    {"zeroNeg", FIELD(rests_at_zero), .number = true, .help = "other bins show 0, not -1"},
    {"zeroDCR", FIELD(ignores_zero), .help = "a value of 0 falls into no bin"},
    {"normalDist", FIELD(is_normal), .number = true, .help = "has no effect"},
    HC_INCLUDE(hc_follower_tail_params),
    HC_END,
};

static bool resolve(hc_object *object) {
    const binning_layer *self = (binning_layer *)object;
    hc_layer *layer = (hc_layer *)object;
    if (self->max <= self->min)
        return hc_fail_at(object, "binMax", "binMax = %g must be above binMin = %g", self->max,
                          self->min);
    hc_layer_keep_published(layer->original, self->delay, layer->phase);
    return hc_layer_match(layer, "originalLayerName", layer->original, 1);
}

static void fill_bins(const binning_layer *self, float given, int count, float *bins) {
    float value = fminf(fmaxf(given, self->min), self->max);
    float width = (self->max - self->min) / (float)count, spread = self->sigma * width;
    bool is_ignored = self->ignores_zero && value == 0;
    if (is_ignored || self->sigma == 0) {
        hc_fill(bins, count, self->rests_at_zero ? 0 : -1);
        if (!is_ignored)
            bins[(int)fminf((value - self->min) / width, (float)(count - 1))] = 1;
        return;
    }
    for (int f = 0; f < count; f++) {
        float distance = (value - (self->min + ((float)f + 0.5F) * width)) / spread;
        bins[f] = expf(-distance * distance / 2);
    }
}

static void activate(const hc_layer *layer, const hc_row *row) {
    const binning_layer *self = (const binning_layer *)layer;
    const float *values = hc_row_in(hc_published(layer->original, self->delay), row);
    int count = layer->subdomain.shape.nf;
    for (int64_t x = 0; x < layer->subdomain.shape.nx; x++)
        fill_bins(self, values[x], count, row->activity + x * count);
}

const hc_layer_type hc_binning_layer = {
    .type = {"BinningLayer", HC_LAYER,
             "Sorts the values of a layer with one feature into bins, one for each feature.",
             sizeof(binning_layer), params, .resolve = resolve},
    .starts_silent = true,
    .activate = activate,
};
