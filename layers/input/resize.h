// Resamples a picture so that its corner samples stay where they are. Shrinking does not smooth.
#ifndef HC_LAYERS_INPUT_RESIZE_H
#define HC_LAYERS_INPUT_RESIZE_H

#include "io/image/image.h"

enum { HC_BICUBIC, HC_NEAREST_NEIGHBOR };

bool hc_resize(const hc_image *from, int width, int height, int interpolation, hc_image *to);

#endif
