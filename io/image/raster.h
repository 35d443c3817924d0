// A decoded picture as its file stores it: whole numbers, not yet turned upright.
#ifndef HC_IO_IMAGE_RASTER_H
#define HC_IO_IMAGE_RASTER_H

#include "base/memory.h"

// Rows of samples without gaps. Those above a `maximum` of 255 take two bytes, the high one first.
typedef struct {
    int width, height, channels, maximum;
    hc_buffer samples;
    bool is_too_large; // by its header
    int orientation;   // as EXIF numbers it, from 1 (upright) to 8; 0 if the file gives none
} hc_raster;

// Refuses an absurd size. A decoder calls it as soon as the size is known.
bool hc_raster_check_size(hc_raster *raster, int64_t width, int64_t height);
// Sets the size and takes the memory.
bool hc_raster_prepare(hc_raster *raster, int64_t width, int64_t height, int channels, int maximum);
uint8_t *hc_raster_row(const hc_raster *raster, int y);

#endif
