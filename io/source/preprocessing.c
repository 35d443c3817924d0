#include "io/source/preprocessing.h"

#include "base/error.h"

// Two rounds of an exponential window along each axis are close to a Gaussian one.
enum { SMOOTHING_ROUNDS = 2, WIDEST_WINDOW = 10000 };

#define FIELD(member) HC_FIELD(hc_preprocessing, member)

const hc_param hc_preprocessing_params[] = {
    {"localMeanWidth", FIELD(local_mean_width), HC_BETWEEN(0, WIDEST_WINDOW),
     .flags = HC_PRINTED_IF_GIVEN,
     .help = "subtract each feature's mean in a window with this deviation, in pixels; 0 for none"},
    {"inverseFlag", FIELD(invert), .help = "swap light and dark"},
    {"normalizeLuminanceFlag", FIELD(normalize), .help = "normalise each sample"},
    {"normalizeStdDev", FIELD(to_unit_deviation), .number = true,
     .when = {"normalizeLuminanceFlag", HC_SET},
     .help = "to mean 0 and deviation 1, and not to the range 0 to 1"},
    {"standardizeFeatures", FIELD(standardize_features), .flags = HC_PRINTED_IF_GIVEN,
     .help = "bring each feature of each sample to mean 0 and deviation 1"},
    {"featureMeans", FIELD(means), .flags = HC_PRINTED_IF_GIVEN,
     .help = "subtract these: one for each feature, or one for all"},
    {"featureDeviations", FIELD(deviations), HC_ABOVE(0), .flags = HC_PRINTED_IF_GIVEN,
     .help = "and then divide by these"},
    HC_END,
};

const char *hc_preprocessing_fault(const hc_preprocessing *steps, hc_shape sample) {
    const char *fault = steps->local_mean_width > 0   ? "localMeanWidth"
                        : steps->standardize_features ? "standardizeFeatures"
                                                      : NULL;
    if (fault && !hc_has_pixels(sample)) {
        hc_error_set("%s would leave nothing of a layer with one pixel; remove it", fault);
        return fault;
    }
    if (steps->standardize_features && steps->normalize) {
        hc_error_set(
            "standardizeFeatures and normalizeLuminanceFlag exclude each other; remove one");
        return "standardizeFeatures";
    }
    for (int i = 0; i < 2; i++) {
        int count = i ? steps->deviations.count : steps->means.count;
        fault = i ? "featureDeviations" : "featureMeans";
        if (count > 1 && count != sample.nf)
            hc_error_set("%s has %d numbers, but nf is %d", fault, count, sample.nf);
        else if (count > 0 && hc_measures_levels(steps))
            hc_error_set("%s excludes standardizeFeatures, normalizeLuminanceFlag and inverseFlag",
                         fault);
        else
            continue;
        return fault;
    }
    return NULL;
}

// A row of a sample, with the same row of its mask.
typedef struct {
    float *values;
    int64_t first, length; // among the sample's values, counted without gaps
    const float *mask;
    int values_per_mask;
} row;

static int64_t row_count(const hc_tensor *sample) {
    return (int64_t)sample->shape.nz * sample->shape.ny;
}

static row row_of(hc_tensor *sample, const hc_tensor *mask, int64_t index) {
    hc_shape shape = sample->shape;
    int z = (int)(index / shape.ny), y = (int)(index % shape.ny);
    int64_t length = (int64_t)shape.nx * shape.nf;
    return (row){hc_tensor_write(sample) + hc_tensor_offset(sample, 0, z, y, 0), index * length,
                 length, mask ? hc_tensor_read(mask) + hc_tensor_offset(mask, 0, z, y, 0) : NULL,
                 mask ? shape.nf / mask->shape.nf : 1};
}

static bool is_known(row line, int64_t i) {
    return !line.mask || line.mask[i / line.values_per_mask] != 0;
}

// Convolves `count` slabs of `size` values with decay^|distance|, with zeros beyond both ends. The
// cost does not grow with the window, and the window's tails reach across holes in a mask.
static void smooth_line(double *values, int64_t count, int64_t size, double decay) {
    int64_t last = (count - 1) * size;
    for (int64_t i = size; i < last + size; i++)
        values[i] += decay * values[i - size];
    for (int64_t i = last; i < last + size; i++)
        values[i] /= 1 - decay * decay;
    for (int64_t i = last - 1; i >= 0; i--)
        values[i] += decay * values[i + size];
}

static void smooth(double *values, hc_shape shape, double width) {
    // One round has the variance 2 decay / (1 - decay)^2.
    double root = sqrt(1 + 2 * width * width / SMOOTHING_ROUNDS), decay = (root - 1) / (root + 1);
    int64_t size = shape.nf;
    for (int axis = HC_X; axis >= HC_Z; axis--) {
        int64_t count = shape.extent[axis];
        for (int64_t first = 0; count > 1 && first < hc_element_size(shape); first += count * size)
            for (int round = 0; round < SMOOTHING_ROUNDS; round++)
                smooth_line(values + first, count, size, decay);
        size *= count;
    }
}

// The mean is that of the known values under the window, so edges and holes do not darken it.
static bool remove_local_mean(double width, hc_tensor *sample, const hc_tensor *mask,
                              hc_removed *removed) {
    int64_t size = hc_element_size(sample->shape);
    if (!hc_buffer_resize(&removed->local_mean, size, sizeof(double)) ||
        !hc_buffer_resize(&removed->weights, size, sizeof(double)))
        return false;
    double *means = (double *)removed->local_mean.data, *weights = (double *)removed->weights.data;
    for (int64_t index = 0; index < row_count(sample); index++) {
        row line = row_of(sample, mask, index);
        for (int64_t i = 0; i < line.length; i++) {
            weights[line.first + i] = is_known(line, i);
            means[line.first + i] = is_known(line, i) ? line.values[i] : 0;
        }
    }
    smooth(means, sample->shape, width);
    smooth(weights, sample->shape, width);
    // Rounding to float leaves exact zeros of a flat sample, and no noise to be normalised.
    for (int64_t i = 0; i < size; i++)
        means[i] = weights[i] > 0 ? (float)(means[i] / weights[i]) : 0;
    for (int64_t index = 0; index < row_count(sample); index++) {
        row line = row_of(sample, mask, index);
        for (int64_t i = 0; i < line.length; i++)
            line.values[i] -= (float)means[line.first + i];
    }
    return true;
}

// Of the known values of one feature, or of all. The squares are those of their distances from the
// level's zero.
typedef struct {
    double count, sum, squares, min, max;
} moments;

void hc_survey_rows(hc_removed *removed, hc_tensor *rows, const hc_tensor *mask) {
    moments *groups = (moments *)removed->moments.data;
    int64_t count = (int64_t)(removed->moments.size / sizeof *groups);
    for (int64_t index = 0; index < row_count(rows); index++) {
        row line = row_of(rows, mask, index);
        for (int64_t group = 0; group < count; group++) {
            moments all = groups[group];
            double centre = ((const hc_level *)removed->levels.data)[group].zero;
            for (int64_t i = group; i < line.length; i += count) {
                double value = line.values[i];
                if (!is_known(line, i))
                    continue;
                all.count++;
                all.sum += value;
                all.squares += (value - centre) * (value - centre);
                all.min = value < all.min ? value : all.min;
                all.max = value > all.max ? value : all.max;
            }
            groups[group] = all;
        }
    }
}

static bool wants_deviation(const hc_preprocessing *steps) {
    return steps->standardize_features || (steps->normalize && steps->to_unit_deviation);
}

// A deviation is right only once the zero has been the mean for a whole survey.
static hc_level level_for(const hc_preprocessing *steps, moments all) {
    double sign = steps->invert ? -1 : 1;
    if (all.count == 0)
        return (hc_level){0, 1};
    if (!steps->normalize && !steps->standardize_features)
        return (hc_level){all.max + all.min, sign};
    if (all.max == all.min)
        return (hc_level){all.min, 0};
    return wants_deviation(steps)
               ? (hc_level){all.sum / all.count, sign / sqrt(all.squares / all.count)}
               : (hc_level){all.min, sign / (all.max - all.min)};
}

static double given_for(hc_array given, int feature, double otherwise) {
    return given.count > 0 ? given.values[feature % given.count] : otherwise;
}

bool hc_find_levels(const hc_preprocessing *steps, int features, hc_survey *survey, void *context,
                    hc_removed *removed) {
    int count = steps->standardize_features ? features : 1;
    if (!hc_buffer_resize(&removed->levels, features, sizeof(hc_level)) ||
        !hc_buffer_resize(&removed->moments, count, sizeof(moments)))
        return false;
    hc_level *levels = (hc_level *)removed->levels.data;
    moments *groups = (moments *)removed->moments.data;
    for (int f = 0; f < features; f++)
        levels[f] =
            (hc_level){given_for(steps->means, f, 0), 1 / given_for(steps->deviations, f, 1)};
    for (int pass = 0; pass < hc_measures_levels(steps) + wants_deviation(steps); pass++) {
        for (int group = 0; group < count; group++)
            groups[group] = (moments){.min = INFINITY, .max = -INFINITY};
        if (!survey(context, removed))
            return false;
        for (int f = 0; f < features; f++)
            levels[f] = level_for(steps, groups[f % count]);
    }
    return true;
}

void hc_apply_levels(const hc_level *levels, int features, int64_t count, float *values) {
    for (int f = 0; f < features; f++)
        for (int64_t i = f; i < count; i += features)
            values[i] = (float)((values[i] - levels[f].zero) * levels[f].gain);
}

typedef struct {
    hc_tensor *sample;
    const hc_tensor *mask;
} masked_sample;

static bool survey_whole(void *context, hc_removed *removed) {
    const masked_sample *whole = context;
    hc_survey_rows(removed, whole->sample, whole->mask);
    return true;
}

bool hc_preprocess(const hc_preprocessing *steps, hc_tensor *sample, const hc_tensor *mask,
                   hc_removed *removed) {
    int features = sample->shape.nf;
    removed->local_mean.size = 0;
    if ((steps->local_mean_width > 0 &&
         !remove_local_mean(steps->local_mean_width, sample, mask, removed)) ||
        !hc_find_levels(steps, features, survey_whole, &(masked_sample){sample, mask}, removed))
        return false;
    for (int64_t index = 0; index < row_count(sample); index++) {
        row line = row_of(sample, mask, index);
        hc_apply_levels((const hc_level *)removed->levels.data, features, line.length, line.values);
        for (int64_t i = 0; mask && i < line.length; i++)
            line.values[i] = is_known(line, i) ? line.values[i] : 0;
    }
    return true;
}

void hc_undo_preprocessing(const hc_removed *removed, hc_tensor *sample) {
    const double *means = removed->local_mean.size ? (double *)removed->local_mean.data : NULL;
    for (int64_t index = 0; index < row_count(sample); index++) {
        row line = row_of(sample, NULL, index);
        for (int f = 0; f < sample->shape.nf; f++) {
            hc_level level = ((const hc_level *)removed->levels.data)[f];
            double scale = level.gain == 0 ? 0 : 1 / level.gain;
            for (int64_t i = f; i < line.length; i += sample->shape.nf)
                line.values[i] = (float)(line.values[i] * scale + level.zero +
                                         (means ? means[line.first + i] : 0));
        }
    }
}

void hc_removed_free(hc_removed *removed) {
    hc_buffer_free(&removed->local_mean);
    hc_buffer_free(&removed->weights);
    hc_buffer_free(&removed->levels);
    hc_buffer_free(&removed->moments);
}
