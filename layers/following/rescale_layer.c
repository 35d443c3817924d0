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
    hc_sums sums;    // of the original: its values or their squared distances, and its extremes
    double *centres; // of those distances, for each of the subdomain's batch elements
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
    self->centres = hc_pool_alloc(&column->pool, column->shape.nb, sizeof *self->centres);
    return self->centres && hc_sums_create(&self->sums, &column->pool, &column->grid,
                                           self->layer.original->domain, 1, column->threads);
}

static void show_row(void *context, const hc_row *row) {
    const rescale_layer *self = context;
    hc_sum_show(hc_sums_part(&self->sums, row->thread, row->element), row->count, row->activity);
}

static void add_values(void *context, const hc_row *row) {
    const rescale_layer *self = context;
    row->kernels->add_terms(HC_VALUES, row->count, 1, row->activity, NULL,
                            hc_sums_part(&self->sums, row->thread, row->element));
}

static void add_distances(void *context, const hc_row *row) {
    enum { AT_ONCE = 1024 };
    const rescale_layer *self = context;
    float distances[AT_ONCE];
    for (int64_t at = 0; at < row->count; at += AT_ONCE) {
        int64_t count = hc_min64(AT_ONCE, row->count - at);
        for (int64_t i = 0; i < count; i++)
            distances[i] = (float)(row->activity[at + i] - self->centres[row->element]);
        row->kernels->add_terms(HC_SQUARES, count, 1, distances, NULL,
                                hc_sums_part(&self->sums, row->thread, row->element));
    }
}

static void sum_original(rescale_layer *self, hc_row_work *work) {
    hc_sums_clear(&self->sums);
    hc_for_each_row(self->layer.original, work, self);
    hc_reduce_in_slice(&self->sums);
}

// The distances from the mean take a second pass.
static void pre_pass(hc_layer *layer) {
    rescale_layer *self = (rescale_layer *)layer;
    hc_box own = layer->subdomain;
    if (self->method == MEAN_STD || self->method == L2) {
        sum_original(self, add_values);
        for (int b = 0; b < own.shape.nb; b++)
            self->centres[b] = hc_sums_total(&self->sums, own.first_element + b, 0) /
                               (double)hc_element_size(layer->domain.shape);
    }
    if (self->method <= L2_NO_MEAN)
        sum_original(self, self->method == MAX_MIN ? show_row : add_distances);
}

// Of a layer or a pixel. The squares are those of the distances from a centre.
typedef struct {
    double sum, squares, count, least, greatest;
} summary;

static summary summarize_pixel(const float *values, int64_t count, double centre) {
    summary all = {.count = (double)count, .greatest = -INFINITY};
    for (int64_t f = 0; f < count; f++) {
        all.sum += values[f];
        all.squares += (values[f] - centre) * (values[f] - centre);
        all.greatest = values[f] > all.greatest ? values[f] : all.greatest;
    }
    return all;
}

static summary summarize_layer(const rescale_layer *self, int element) {
    const hc_sum *sum = hc_sums_totals(&self->sums, self->layer.subdomain.first_element + element);
    return (summary){0, hc_sum_value(sum), (double)hc_element_size(self->layer.domain.shape),
                     hc_sum_least(sum), hc_sum_greatest(sum)};
}

// The activity is offset + gain (value - centre).
typedef struct {
    double centre, gain, offset;
} line;

static line line_for(const rescale_layer *self, summary partial, double centre) {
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
    summary partial = summarize_pixel(from, count, 0);
    double mean = partial.sum / partial.count;
    if (self->method == SOFTMAX)
        softmax(from, count, (float)partial.greatest, to);
    else if (self->method == PIXEL_L2)
        apply_line(line_for(self, partial, 0), from, count, to);
    else
        apply_line(line_for(self, summarize_pixel(from, count, mean), mean), from, count, to);
}

static void activate(const hc_layer *layer, const hc_row *row) {
    const rescale_layer *self = (const rescale_layer *)layer;
    const float *from = hc_row_in(hc_working_activity(layer->original), row);
    int64_t nf = layer->subdomain.shape.nf;
    if (self->method <= L2_NO_MEAN)
        apply_line(line_for(self, summarize_layer(self, row->element), self->centres[row->element]),
                   from, row->count, row->activity);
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
