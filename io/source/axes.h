// What the axes of a stored array mean: which numbers the samples, and which are z, y, x and the
// features. Axes of length 1 may be left out or added.
#ifndef HC_IO_SOURCE_AXES_H
#define HC_IO_SOURCE_AXES_H

#include "io/source/source.h"

typedef enum { HC_ONE_SAMPLE, HC_MANY_SAMPLES, HC_ONE_VOLUME } hc_array_role;

typedef struct {
    int64_t count;  // of the samples
    hc_shape shape; // of each
    // Axes of the array, or -1 where the length is 1.
    int samples, spatial[HC_AXES], features;
} hc_axes;

// HC_ONE_VOLUME is one sample with its features first. `name` stands in the message.
bool hc_find_axes(const char *name, hc_npy_shape array, const hc_selection *selection,
                  hc_array_role role, hc_axes *axes);

#endif
