#include "io/source/preprocessing.h"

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
    HC_END,
};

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

typedef struct {
    double count, sum, squares, min, max;
} moments;

// Of the known values. The squares are those of their distances from `centre`.
static moments moments_of(hc_tensor *sample, const hc_tensor *mask, double centre) {
    moments all = {.min = INFINITY, .max = -INFINITY};
    for (int64_t index = 0; index < row_count(sample); index++) {
        row line = row_of(sample, mask, index);
        for (int64_t i = 0; i < line.length; i++) {
            double value = line.values[i];
            if (!is_known(line, i))
                continue;
            all.count++;
            all.sum += value;
            all.squares += (value - centre) * (value - centre);
            all.min = value < all.min ? value : all.min;
            all.max = value > all.max ? value : all.max;
        }
    }
    return all;
}

static void choose_levels(const hc_preprocessing *steps, hc_tensor *sample, const hc_tensor *mask,
                          hc_removed *removed) {
    moments all = moments_of(sample, mask, 0);
    double sign = steps->invert ? -1 : 1;
    if (all.count == 0)
        return;
    if (!steps->normalize) {
        removed->zero = all.max + all.min;
        removed->gain = sign;
    } else if (all.max == all.min || !steps->to_unit_deviation) {
        removed->zero = all.min;
        removed->gain = all.max == all.min ? 0 : sign / (all.max - all.min);
    } else {
        removed->zero = all.sum / all.count;
        removed->gain = sign / sqrt(moments_of(sample, mask, removed->zero).squares / all.count);
    }
}

bool hc_preprocess(const hc_preprocessing *steps, hc_tensor *sample, const hc_tensor *mask,
                   hc_removed *removed) {
    removed->zero = 0;
    removed->gain = 1;
    removed->local_mean.size = 0;
    if (steps->local_mean_width > 0 &&
        !remove_local_mean(steps->local_mean_width, sample, mask, removed))
        return false;
    if (steps->normalize || steps->invert)
        choose_levels(steps, sample, mask, removed);
    for (int64_t index = 0; index < row_count(sample); index++) {
        row line = row_of(sample, mask, index);
        for (int64_t i = 0; i < line.length; i++)
            line.values[i] =
                is_known(line, i) ? (float)((line.values[i] - removed->zero) * removed->gain) : 0;
    }
    return true;
}

void hc_undo_preprocessing(const hc_removed *removed, hc_tensor *sample) {
    const double *means = removed->local_mean.size ? (double *)removed->local_mean.data : NULL;
    double scale = removed->gain == 0 ? 0 : 1 / removed->gain;
    for (int64_t index = 0; index < row_count(sample); index++) {
        row line = row_of(sample, NULL, index);
        for (int64_t i = 0; i < line.length; i++)
            line.values[i] = (float)(line.values[i] * scale + removed->zero +
                                     (means ? means[line.first + i] : 0));
    }
}

void hc_removed_free(hc_removed *removed) {
    hc_buffer_free(&removed->local_mean);
    hc_buffer_free(&removed->weights);
}
