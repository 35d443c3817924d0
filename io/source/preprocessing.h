// Preprocessing: what is done to a whole sample, flat or a volume, before a dictionary sees it, and
// is undone on a reconstruction. The local mean is removed first, and the levels are set after it.
#ifndef HC_IO_SOURCE_PREPROCESSING_H
#define HC_IO_SOURCE_PREPROCESSING_H

#include "base/tensor.h"
#include "column/interface/param.h"

// All zeros do nothing. Without `normalize` the sample keeps its units, and noise its deviation.
typedef struct {
    bool invert, normalize, to_unit_deviation;
    float local_mean_width; // the deviation of the window, in pixels
} hc_preprocessing;

extern const hc_param hc_preprocessing_params[];

// What preprocessing has taken from a sample: a value became (value - local mean - zero) * gain.
// Starts as zeros, and keeps its buffers from one sample to the next.
typedef struct {
    double zero, gain;    // the gain is 0 for a sample of one value that was to be normalised
    hc_buffer local_mean; // doubles in the sample's order, or empty
    hc_buffer weights;    // scratch
} hc_removed;

static inline bool hc_preprocesses(const hc_preprocessing *steps) {
    return steps->invert || steps->normalize || steps->local_mean_width > 0;
}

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
