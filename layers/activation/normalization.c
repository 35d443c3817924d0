#include "layers/activation/normalization.h"

typedef struct hc_moments {
    double mean, precision; // the latter is 1 over the deviation
} moments;

// The cycles of a set. Backwards, the last two take the place of GAIN and SHIFT in the map.
enum { CENTRE, GAIN, SHIFT, TILT, OFFSET, CYCLES };

static const hc_choice kinds[] = {{"none", HC_NO_NORMALIZATION},
                                  {"batch", HC_BATCH_NORM},
                                  {"instance", HC_INSTANCE_NORM},
                                  {"group", HC_GROUP_NORM},
                                  {NULL, 0}};

#define FIELD(member) HC_FIELD(hc_normalization, member)
#define FOR_BATCHES .when = {"normalization", HC_EQUAL_TO, "batch"}
#define IF_AFFINE .when = {"normalizationAffine", HC_SET}

const hc_param hc_normalization_params[] = {
    {"normalization", FIELD(kind), .choices = kinds, .text = "none",
     .help = "what V is standardised over first: each feature in the whole batch, each in one "
             "batch element, or each group of features in one batch element"},
    {"numGroups", FIELD(groups), .flags = HC_REQUIRED, HC_AT_LEAST(1),
     .when = {"normalization", HC_EQUAL_TO, "group"},
     .help = "how many groups of neighbouring features there are"},
    {"normalizationEpsilon", FIELD(epsilon), .number = 1e-5, HC_ABOVE(0),
     .when = {"normalization", HC_SET}, .help = "is added to the variance"},
    {"normalizationMomentum", FIELD(momentum), .number = 0.1, HC_BETWEEN(0, 1), FOR_BATCHES,
     .help = "a batch's share in the running mean and variance"},
    {"initMeanFile", FIELD(mean.file), FOR_BATCHES,
     .help = "a .npy file of the running mean, which otherwise starts at 0"},
    {"initVarianceFile", FIELD(variance.file), FOR_BATCHES,
     .help = "one of the running variance, which otherwise starts at 1"},
    {"normalizationAffine", FIELD(is_affine), .number = true, .when = {"normalization", HC_SET},
     .help = "learn a scale and a shift for each feature"},
    {"initScaleFile", FIELD(scale.file), IF_AFFINE,
     .help = "a .npy file of the scale, which otherwise starts at 1"},
    {"initShiftFile", FIELD(shift.file), IF_AFFINE,
     .help = "one of the shift, which otherwise starts at 0"},
    HC_END,
};

static int features_of(const hc_normalization *self) {
    return self->layer->domain.shape.nf;
}

static int group_width(const hc_normalization *self) {
    return self->kind == HC_GROUP_NORM ? features_of(self) / self->groups : 1;
}

// The values that share a mean and a variance.
static double population(const hc_normalization *self) {
    hc_shape shape = self->layer->domain.shape;
    shape.nf = group_width(self);
    return (double)(self->kind == HC_BATCH_NORM ? hc_shape_size(shape) : hc_element_size(shape));
}

static bool add_statistic(hc_layer *layer, hc_feature_values *values, const char *suffix) {
    values->parameter = hc_feature_parameter(layer->domain.shape.nf);
    return hc_add_statistic(&layer->object, &values->parameter, suffix);
}

bool hc_normalization_resolve(hc_normalization *self, hc_layer *layer, bool is_frozen) {
    self->layer = layer;
    self->is_frozen = is_frozen;
    int features = features_of(self);
    if (self->kind == HC_GROUP_NORM && features % self->groups != 0)
        return hc_fail_at(&layer->object, "numGroups", "numGroups = %d must divide nf = %d",
                          self->groups, features);
    return (!self->is_affine ||
            (hc_add_feature_values(layer, &self->scale, features, "_scale", is_frozen) &&
             hc_add_feature_values(layer, &self->shift, features, "_shift", is_frozen))) &&
           (self->kind != HC_BATCH_NORM || (add_statistic(layer, &self->mean, "_mean") &&
                                            add_statistic(layer, &self->variance, "_variance")));
}

bool hc_normalization_check(const hc_normalization *self) {
    bool is_batch = self->kind == HC_BATCH_NORM;
    if (population(self) > 1 || (is_batch && (self->is_frozen || !self->layer->needs_gradient)))
        return true;
    return hc_fail_at(&self->layer->object, "normalization",
                      "normalization = \"%s\" would take each mean over a single value, and leave "
                      "nothing of V; %s",
                      hc_choice_word(kinds, self->kind),
                      is_batch ? "train with an nbatch of 2 or more"
                               : "use \"batch\", or \"group\" with numGroups below nf");
}

bool hc_normalization_allocate(hc_normalization *self) {
    hc_column *column = self->layer->object.column;
    hc_pool *pool = &column->pool;
    hc_domain sets = self->layer->domain;
    int features = sets.shape.nf;
    if (self->kind == HC_BATCH_NORM)
        sets.shape.nb = column->grid.size.b; // one on each rank
    self->sets = hc_subdomain_of(&column->grid, sets).shape.nb;
    self->moments = hc_pool_alloc(pool, (int64_t)self->sets * features, sizeof *self->moments);
    self->parameter_sums = hc_pool_alloc(pool, features, 2 * sizeof(hc_sum));
    return self->moments && self->parameter_sums &&
           hc_arrays_create(&self->cycles, pool, self->sets * CYCLES, features + HC_TENSOR_SLACK) &&
           hc_sums_create(&self->sums, pool, &column->grid, sets, 2 * features, column->threads);
}

static bool start_running_statistics(hc_normalization *self) {
    if (!hc_start_feature_values(&self->mean, "initMeanFile", 0) ||
        !hc_start_feature_values(&self->variance, "initVarianceFile", 1))
        return false;
    for (int f = 0; f < features_of(self); f++)
        if (hc_values_of(&self->variance)[f] < 0)
            return hc_fail_at(&self->layer->object, "initVarianceFile",
                              "%s has %g for feature %d, but a variance cannot be negative",
                              self->variance.file, hc_values_of(&self->variance)[f], f);
    return true;
}

bool hc_normalization_initialize(hc_normalization *self) {
    return (!self->is_affine || (hc_start_feature_values(&self->scale, "initScaleFile", 1) &&
                                 hc_start_feature_values(&self->shift, "initShiftFile", 0))) &&
           (self->kind != HC_BATCH_NORM || start_running_statistics(self));
}

static bool uses_running_statistics(const hc_normalization *self) {
    return self->kind == HC_BATCH_NORM && (self->is_frozen || !self->layer->is_training);
}

static int set_of(const hc_normalization *self, const hc_row *row) {
    return self->kind == HC_BATCH_NORM ? 0 : row->element;
}

static float *cycle(const hc_normalization *self, int set, int which) {
    return hc_array_at(&self->cycles, set * CYCLES + which);
}

static double scale_of(const hc_normalization *self, int feature) {
    return self->is_affine ? hc_values_of(&self->scale)[feature] : 1;
}

// Each feature has two sums: of the values, and of their products with the potential.
static void add_row(const hc_normalization *self, const hc_row *row, const float *values,
                    hc_terms products) {
    if (uses_running_statistics(self))
        return;
    int features = features_of(self);
    hc_sum *sums = hc_sums_part(&self->sums, row->thread, set_of(self, row));
    row->kernels->add_terms(HC_VALUES, row->count, features, values, NULL, sums);
    row->kernels->add_terms(products, row->count, features, values, row->potential,
                            sums + features);
}

static void reduce(hc_normalization *self) {
    if (uses_running_statistics(self))
        return;
    (self->kind == HC_BATCH_NORM ? hc_reduce_over_batch : hc_reduce_in_slice)(&self->sums);
    hc_sums_clear(&self->sums);
}

static double total(const hc_normalization *self, int set, int feature, bool of_products) {
    int element = self->kind == HC_BATCH_NORM ? 0 : self->layer->subdomain.first_element + set;
    return hc_sums_total(&self->sums, element, of_products * features_of(self) + feature);
}

void hc_survey_potential(const hc_normalization *self, const hc_row *row) {
    add_row(self, row, row->potential, HC_SQUARES);
}

static void blend(const hc_normalization *self, hc_feature_values *running, int f, double value) {
    float *values = hc_weights_write(&running->parameter.values, 0);
    values[f] = (float)((1 - self->momentum) * values[f] + self->momentum * value);
}

// Of the group that begins with the feature. A batch also moves the running statistics, whose
// variance is the unbiased one.
static moments find_moments(hc_normalization *self, int set, int first) {
    if (uses_running_statistics(self))
        return (moments){hc_values_of(&self->mean)[first],
                         1 / sqrt(hc_values_of(&self->variance)[first] + self->epsilon)};
    double count = population(self), sum = 0, squares = 0;
    for (int f = first; f < first + group_width(self); f++) {
        sum += total(self, set, f, false);
        squares += total(self, set, f, true);
    }
    double mean = sum / count, variance = fmax(0, squares / count - mean * mean);
    if (self->kind == HC_BATCH_NORM) {
        blend(self, &self->mean, first, mean);
        blend(self, &self->variance, first, variance * count / fmax(1, count - 1));
    }
    return (moments){mean, 1 / sqrt(variance + self->epsilon)};
}

// Sets a pair of cycles to gain * (v - mean) + shift. The second takes what the centre, which is a
// float, lacks of the mean.
static void set_line(const hc_normalization *self, int set, int f, int pair, double gain,
                     double shift) {
    double mean = self->moments[(int64_t)set * features_of(self) + f].mean;
    float centre = cycle(self, set, CENTRE)[f] = (float)mean;
    cycle(self, set, pair)[f] = (float)gain;
    cycle(self, set, pair + 1)[f] = (float)(shift - gain * (mean - centre));
}

static void close_cycles(const hc_normalization *self) {
    for (int i = 0; i < self->sets * CYCLES; i++)
        hc_close_cycle(hc_array_at(&self->cycles, i), features_of(self));
}

void hc_find_statistics(hc_normalization *self) {
    reduce(self);
    moments *own = self->moments;
    for (int set = 0; set < self->sets; set++) {
        for (int f = 0; f < features_of(self); f++, own++) {
            *own = f % group_width(self) == 0 ? find_moments(self, set, f) : own[-1];
            set_line(self, set, f, GAIN, scale_of(self, f) * own->precision,
                     self->is_affine ? hc_values_of(&self->shift)[f] : 0);
        }
    }
    close_cycles(self);
}

static hc_affine_map map_of(const hc_normalization *self, int set, int pair) {
    return (hc_affine_map){cycle(self, set, CENTRE), cycle(self, set, pair),
                           cycle(self, set, pair + 1)};
}

hc_affine_map hc_normalizing_map(const hc_normalization *self, const hc_row *row) {
    return map_of(self, set_of(self, row), GAIN);
}

void hc_survey_gradient(const hc_normalization *self, const hc_row *row, const float *gradient) {
    add_row(self, row, gradient, HC_PRODUCTS);
}

// Each value also acts through its group's mean and variance, which adds a line to its gradient.
static void backpropagate_group(hc_normalization *self, int set, int first) {
    moments own = self->moments[(int64_t)set * features_of(self) + first];
    double by_mean = 0, by_variance = 0, share = -own.precision / population(self);
    for (int f = first; f < first + group_width(self); f++) {
        double by_shift = total(self, set, f, false);
        double by_scale = own.precision * (total(self, set, f, true) - own.mean * by_shift);
        hc_sum_add(&self->parameter_sums[f], by_scale);
        hc_sum_add(&self->parameter_sums[features_of(self) + f], by_shift);
        by_mean += scale_of(self, f) * by_shift;
        by_variance += scale_of(self, f) * by_scale;
    }
    for (int f = first; f < first + group_width(self); f++)
        set_line(self, set, f, TILT, share * own.precision * by_variance, share * by_mean);
}

static void set_parameter_gradients(hc_normalization *self) {
    int features = features_of(self);
    if (self->kind != HC_BATCH_NORM)
        hc_reduce_sums(self->layer->object.column->grid.across_batch, self->parameter_sums,
                       2 * (int64_t)features);
    for (int f = 0; f < features; f++) {
        hc_gradient_of(&self->scale.parameter)[f] = (float)hc_sum_value(&self->parameter_sums[f]);
        hc_gradient_of(&self->shift.parameter)[f] =
            (float)hc_sum_value(&self->parameter_sums[features + f]);
    }
}

typedef struct {
    const hc_normalization *self;
    hc_tensor *gradient;
} correction;

static void correct_row(void *context, const hc_row *row) {
    const correction *job = context;
    int set = set_of(job->self, row);
    row->kernels->activation.scale_and_add_map(
        row->count, features_of(job->self), cycle(job->self, set, GAIN),
        map_of(job->self, set, TILT), row->potential, hc_writable_row_in(job->gradient, row));
}

// With running statistics the totals are all 0, and so is the line.
void hc_backpropagate_normalization(hc_normalization *self, hc_tensor *gradient) {
    reduce(self);
    memset(self->parameter_sums, 0, 2 * (size_t)features_of(self) * sizeof(hc_sum));
    for (int set = 0; set < self->sets; set++)
        for (int first = 0; first < features_of(self); first += group_width(self))
            backpropagate_group(self, set, first);
    close_cycles(self);
    if (hc_gradient_of(&self->scale.parameter))
        set_parameter_gradients(self);
    hc_for_each_row(self->layer, correct_row, &(correction){self, gradient});
}
