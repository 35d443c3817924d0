// Reads PNG, JPEG, binary PNM and BMP pictures as floats.
#ifndef HC_IO_IMAGE_IMAGE_H
#define HC_IO_IMAGE_IMAGE_H

#include "base/memory.h"

// How a file stores each pixel: its channels, and the whole number that stands for 1.
typedef struct {
    int channels, maximum;
} hc_pixel_format;

// Row 0 is at the top, and features are fastest. The memory is kept from one picture to the next.
typedef struct {
    int width, height, features;
    hc_buffer memory;
    const char *departure;        // why PetaVision would have other values, if it would
    hc_pixel_format pixel_format; // of the file that it was read from
} hc_image;

// Sizes the picture and its memory, and clears `departure`.
bool hc_image_set_size(hc_image *image, int width, int height, int features);

static inline float *hc_pixel(const hc_image *image, int x, int y) {
    return (float *)image->memory.data + ((int64_t)y * image->width + x) * image->features;
}

// Tells the format from the content. Samples run from 0 to 1, as grey (1 feature), grey and alpha
// (2), RGB (3) or RGBA (4). A photograph is turned upright by its EXIF orientation.
bool hc_image_read(const char *path, int features, hc_image *image);

#endif
