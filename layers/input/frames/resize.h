// Resamples a picture so that its corner samples stay where they are. Shrinking does not smooth.
#ifndef HC_LAYERS_INPUT_FRAMES_RESIZE_H
#define HC_LAYERS_INPUT_FRAMES_RESIZE_H

#include "io/image/image.h"

enum { HC_BICUBIC, HC_NEAREST_NEIGHBOR };

// Along one axis: the new size, and the part of it that is wanted.
typedef struct {
    int size, first, count;
} hc_resized_axis;

// `to` gets only that part, since the whole can be vast where the shapes of frame and layer differ.
bool hc_resize(const hc_image *from, hc_resized_axis x, hc_resized_axis y, int interpolation,
               hc_image *to);

#endif
