// A sample of a data set, or a box of it, as it was read. Its numbers keep their stored type until
// they are wanted as floats, which for 8 and 16 bits saves memory and a pass over it.
#ifndef HC_IO_SOURCE_SAMPLE_H
#define HC_IO_SOURCE_SAMPLE_H

#include "base/tensor.h"
#include "io/image/image.h"
#include "io/numbers.h"

typedef enum { HC_NO_TRANSFORM, HC_LOG1P, HC_DIVIDE_BY_MEAN } hc_transform;

// How a layer shows a sample; augment.h makes and applies it. All zeros show it as it is.
typedef struct {
    bool is_moved;
    hc_shape sample, layer;
    // Pixel p of the layer's axis a shows pixel start[a] + step[a] * p of the sample's axis[a].
    int axis[HC_AXES], step[HC_AXES], start[HC_AXES];
    float pad_value, noise;
    uint64_t noise_key;
} hc_placement;

// Starts as zeros, and keeps its buffers from one read to the next.
typedef struct {
    hc_point origin; // with `shape`, the box that `numbers` fill, in the order z, y, x, feature
    hc_shape shape;
    hc_numbers numbers;           // they lie in one of the two buffers
    hc_buffer stored, floats;     // bytes as the file has them, and values that were computed
    const char *departure;        // why PetaVision would read other numbers, if it would
    hc_pixel_format pixel_format; // of a picture's file

    // The part of a transform that hc_sample_values does.
    bool awaits_log1p;
    float divisor; // 0 for none

    // What hc_shown_values does after that.
    hc_buffer levels; // an hc_level for each feature, or empty
    hc_placement placement;
} hc_sample;

void hc_sample_free(hc_sample *sample);

// A sample of floats as a picture, with its slices one below the other. The two share memory, so
// hand a picture that has been changed or resized back with hc_sample_set_image.
hc_image hc_sample_image(const hc_sample *sample);
void hc_sample_set_image(hc_sample *sample, hc_image image);

// Does the slow part of a transform. HC_DIVIDE_BY_MEAN needs the whole sample.
bool hc_sample_transform(hc_sample *sample, hc_transform transform);
// Of its numbers as they are stored.
double hc_sample_sum(const hc_sample *sample);
// Whether no transformed value is NaN or infinite.
bool hc_sample_is_finite(const hc_sample *sample);
// Writes the transformed values of a box that lies within the sample's own, without gaps.
void hc_sample_values(const hc_sample *sample, hc_point origin, hc_shape shape, float *values);
// Turns the sample's own numbers into its transformed values, and returns them, or NULL.
float *hc_sample_floats(hc_sample *sample);

#endif
