// Preprocessing: what is done to a whole sample, flat or a volume, before a dictionary sees it, and
// is undone on a reconstruction. The local mean is removed first, and the levels are set after it.
#ifndef HC_IO_SOURCE_PREPROCESSING_H
#define HC_IO_SOURCE_PREPROCESSING_H

#include "base/tensor.h"
#include "column/interface/param.h"

// All zeros do nothing. Without `normalize` the sample keeps its units, and noise its deviation.
typedef struct {
    bool invert, normalize, to_unit_deviation, standardize_features;
    float local_mean_width;     // the deviation of the window, in pixels
    hc_array means, deviations; // of a whole data set: for each feature, or one for all
} hc_preprocessing;

extern const hc_param hc_preprocessing_params[];

// A value becomes (value - zero) * gain. The gain is 0 where all values were one and the same, and
// were to be normalised.
typedef struct {
    double zero, gain;
} hc_level;

// What preprocessing has taken from a sample. Starts as zeros, and keeps its buffers from one
// sample to the next.
typedef struct {
    hc_buffer levels;           // an hc_level for each feature
    hc_buffer local_mean;       // doubles in the sample's order, or empty
    hc_buffer weights, moments; // scratch
} hc_removed;

// Whether the levels depend on the sample.
static inline bool hc_measures_levels(const hc_preprocessing *steps) {
    return steps->invert || steps->normalize || steps->standardize_features;
}

static inline bool hc_has_fixed_levels(const hc_preprocessing *steps) {
    return steps->means.count > 0 || steps->deviations.count > 0;
}

static inline bool hc_preprocesses(const hc_preprocessing *steps) {
    return hc_measures_levels(steps) || hc_has_fixed_levels(steps) || steps->local_mean_width > 0;
}

// The parameter that does not go with the others or with such samples, with an error; or NULL.
const char *hc_preprocessing_fault(const hc_preprocessing *steps, hc_shape sample);

// For a sample that is never whole in memory. A survey calls hc_survey_rows on all its rows, in
// their order, in any number of pieces. It may be asked twice, or never.
typedef bool hc_survey(void *context, hc_removed *removed);
bool hc_find_levels(const hc_preprocessing *steps, int features, hc_survey *survey, void *context,
                    hc_removed *removed);
void hc_survey_rows(hc_removed *removed, hc_tensor *rows, const hc_tensor *mask);
// To `count` values of whole pixels, in place.
void hc_apply_levels(const hc_level *levels, int features, int64_t count, float *values);

// Changes the tensor's first element in place. The mask may be NULL. Otherwise it has the sample's
// size, with its features or with one, and values where it is 0 count for nothing and become 0.
bool hc_preprocess(const hc_preprocessing *steps, hc_tensor *sample, const hc_tensor *mask,
                   hc_removed *removed);
// Brings values of that sample's shape back to its units, in place.
void hc_undo_preprocessing(const hc_removed *removed, hc_tensor *sample);
void hc_removed_free(hc_removed *removed);

// One sample that lies in a plain array, as a tensor.
static inline hc_tensor hc_sample_tensor(float *values, hc_shape shape) {
    int64_t row = (int64_t)shape.nx * shape.nf;
    shape.nb = 1;
    return (hc_tensor){shape, .stride_z = row * shape.ny, .stride_y = row, .origin = values};
}

#endif
