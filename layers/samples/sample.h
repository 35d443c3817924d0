// One sample on its way from a file to a layer. Numbers of 8 and 16 bits stay as they are until
// they are shown, which saves memory and a pass over it.
#ifndef HC_LAYERS_SAMPLES_SAMPLE_H
#define HC_LAYERS_SAMPLES_SAMPLE_H

#include "base/memory.h"
#include "io/numbers.h"

typedef enum { HC_NO_TRANSFORM, HC_LOG1P, HC_DIVIDE_BY_MEAN } hc_transform;

typedef struct {
    hc_numbers numbers;
    hc_buffer memory; // holds them, unless the record that they came in does
    bool awaits_log1p;
    float divisor;
} hc_sample;

// The most memory that a value of the type takes on the way.
int hc_sample_value_size(hc_data_type type);
// Does the slow part of a transform, once `numbers` are set.
bool hc_sample_prepare(hc_sample *sample, hc_transform transform);
bool hc_sample_copy(hc_sample *to, const hc_sample *from);
// Writes `count` finished values, from number `first` on.
void hc_sample_values(const hc_sample *sample, int64_t first, int64_t count, float *values);

#endif
