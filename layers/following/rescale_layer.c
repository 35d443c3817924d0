#include "column/interface/layer.h"

enum {
    MAX_MIN,
    MEAN_STD,
    L2,
    L2_NO_MEAN, // the last that looks at the whole layer
    PIXEL_MEAN_STD,
    PIXEL_L2,
    SOFTMAX, // the last that looks at a pixel's features
    LOGISTIC,
    ZERO_TO_NEGATIVE
};

typedef struct {
    hc_layer layer;
    int method, patch_size;
    float max, min, mean, deviation;
    // Of the original, by global batch element. The squares are of the distances from the centres.
    hc_reduction sums;
    hc_partial_sum *totals;
    double *centres;
} rescale_layer;

static const hc_choice methods[] = {{"maxmin", MAX_MIN},
                                    {"meanstd", MEAN_STD},
                                    {"pointmeanstd", PIXEL_MEAN_STD},
                                    {"l2", L2},
                                    {"l2NoMean", L2_NO_MEAN},
                                    {"pointResponseNormalization", PIXEL_L2},
                                    {"softmax", SOFTMAX},
                                    {"logreg", LOGISTIC},
                                    {"zerotonegative", ZERO_TO_NEGATIVE},
                                    {NULL, 0}};

#define FOR_METHOD(word, member)                                                                   \
    HC_FIELD(rescale_layer, member), .when = {"rescaleMethod", HC_EQUAL_TO, word}

static const hc_param params[] = {
    HC_INCLUDE(hc_layer_head_params),
    {"rescaleMethod", HC_FIELD(rescale_layer, method), .choices = methods, .flags = HC_REQUIRED,
     .help = "the rule"},
    {"targetMax", FOR_METHOD("maxmin", max), .number = 1, .help = "the layer's largest value"},
    {"targetMin", FOR_METHOD("maxmin", min), .number = -1, .help = "its smallest"},
    {"targetMean", FOR_METHOD("meanstd", mean), .help = "the layer's mean"},
    {"targetStd", FOR_METHOD("meanstd", deviation), .number = 1, .help = "its standard deviation"},
    {"targetMean", FOR_METHOD("pointmeanstd", mean), .help = "each pixel's mean"},
    {"targetStd", FOR_METHOD("pointmeanstd", deviation), .number = 1,
     .help = "its standard deviation"},
    {"patchSize", FOR_METHOD("l2", patch_size), .number = 1, HC_AT_LEAST(1),
     .help = "so many neurons have a norm of 1 on average, once the mean is taken off"},
    {"patchSize", FOR_METHOD("l2NoMean", patch_size), .number = 1, HC_AT_LEAST(1),
     .help = "so many neurons have a norm of 1 on average"},
    HC_INCLUDE(hc_follower_tail_params),
    HC_END,
};

static bool check(hc_layer *layer) {
    return hc_layer_match(layer, "originalLayerName", layer->original, layer->domain.shape.nf);
}

static bool allocate(hc_object *object) {
    rescale_layer *self = (rescale_layer *)object;
    hc_column *column = object->column;
    if (self->method > L2_NO_MEAN)
        return true;
    self->totals = hc_pool_alloc(&column->pool, column->shape.nb, sizeof *self->totals);
    self->centres = hc_pool_alloc(&column->pool, column->shape.nb, sizeof *self->centres);
    return self->totals && self->centres &&
           hc_reduction_create(&self->sums, &column->pool, &column->grid,
                               self->layer.original->domain);
}

static void sum_row(void *context, const hc_row *row) {
    const rescale_layer *self = context;
    double centre = self->centres[self->layer.subdomain.first_element + row->element];
    self->sums.rows[row->index] = hc_sum_values(row->activity, row->count, centre);
}

// The distances from the mean take a second pass.
static void pre_pass(hc_layer *layer) {
    rescale_layer *self = (rescale_layer *)layer;
    hc_box own = layer->subdomain;
    int passes = self->method == MEAN_STD || self->method == L2 ? 2 : self->method <= L2_NO_MEAN;
    for (int pass = 0; pass < passes; pass++) {
        for (int b = own.first_element; b < own.first_element + own.shape.nb; b++)
            self->centres[b] = pass == 0 ? 0 : self->totals[b].sum / self->totals[b].count;
        hc_for_each_row(layer->original, sum_row, self);
        hc_reduce_slice(&self->sums, self->totals);
    }
}

// The activity is offset + gain (value - centre).
typedef struct {
    double centre, gain, offset;
} line;

static line line_for(const rescale_layer *self, hc_partial_sum partial, double centre) {
    double range = partial.greatest - partial.least,
           deviation = sqrt(partial.squares / partial.count);
    if (self->method == MAX_MIN)
        return range == 0
                   ? (line){0}
                   : (line){partial.least, ((double)self->max - self->min) / range, self->min};
    if (deviation == 0)
        return (line){.gain = 1};
    if (self->method == MEAN_STD || self->method == PIXEL_MEAN_STD)
        return (line){centre, self->deviation / deviation, self->mean};
    double neurons = self->method == PIXEL_L2 ? partial.count : self->patch_size;
    return (line){centre, 1 / (deviation * sqrt(neurons)), 0};
}

static void apply_line(line rule, const float *from, int64_t count, float *to) {
    for (int64_t i = 0; i < count; i++)
        to[i] = (float)(rule.offset + rule.gain * (from[i] - rule.centre));
}

static void softmax(const float *from, int64_t count, float greatest, float *to) {
    double sum = 0;
    for (int64_t f = 0; f < count; f++) {
        to[f] = expf(from[f] - greatest);
        sum += to[f];
    }
    apply_line((line){.gain = 1 / sum}, to, count, to);
}

static void rescale_pixel(const rescale_layer *self, const float *from, int64_t count, float *to) {
    hc_partial_sum partial = hc_sum_values(from, count, 0);
    double mean = partial.sum / partial.count;
    if (self->method == SOFTMAX)
        softmax(from, count, (float)partial.greatest, to);
    else if (self->method == PIXEL_L2)
        apply_line(line_for(self, partial, 0), from, count, to);
    else
        apply_line(line_for(self, hc_sum_values(from, count, mean), mean), from, count, to);
}

static void activate(const hc_layer *layer, const hc_row *row) {
    const rescale_layer *self = (const rescale_layer *)layer;
    int element = layer->subdomain.first_element + row->element;
    const float *from = hc_row_in(hc_working_activity(layer->original), row);
    int64_t nf = layer->subdomain.shape.nf;
    if (self->method <= L2_NO_MEAN)
        apply_line(line_for(self, self->totals[element], self->centres[element]), from, row->count,
                   row->activity);
    else if (self->method <= SOFTMAX)
        for (int64_t at = 0; at < row->count; at += nf)
            rescale_pixel(self, from + at, nf, row->activity + at);
    else if (self->method == LOGISTIC)
        for (int64_t i = 0; i < row->count; i++)
            row->activity[i] = 1 / (1 + expf(from[i]));
    else
        for (int64_t i = 0; i < row->count; i++)
            row->activity[i] = from[i] == 0 ? -1 : from[i];
}

const hc_layer_type hc_rescale_layer = {
    .type = {"RescaleLayer", HC_LAYER,
             "Another layer's activity, normalised as a whole, by pixel or by value.",
             sizeof(rescale_layer), params, .allocate = allocate},
    .starts_silent = true,
    .check = check,
    .pre_pass = pre_pass,
    .activate = activate,
};
