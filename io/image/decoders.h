// What the decoders share. Their errors do not name the file; the caller does.
#ifndef HC_IO_IMAGE_DECODERS_H
#define HC_IO_IMAGE_DECODERS_H

#include "io/image/image.h"

// Rows of samples without gaps. Those above a `maximum` of 255 take two bytes, the high one first.
typedef struct {
    int width, height, channels, maximum;
    hc_buffer samples;
    bool is_too_large; // by its header
    int orientation;   // as EXIF numbers it, from 1 (upright) to 8; 0 if the file gives none
} hc_raster;

// Call it as soon as the size is known.
bool hc_raster_check_size(hc_raster *raster, int64_t width, int64_t height);
// Sets the size and takes the memory.
bool hc_raster_prepare(hc_raster *raster, int64_t width, int64_t height, int channels, int maximum);
uint8_t *hc_raster_row(const hc_raster *raster, int y);
// The orientation in a block of EXIF data, which begins with a TIFF header. 0 if it has none.
int hc_exif_orientation(const uint8_t *exif, size_t size);

bool hc_decode_png(const hc_buffer *file, hc_raster *raster);
bool hc_decode_jpeg(const hc_buffer *file, hc_raster *raster);
bool hc_decode_pnm(const hc_buffer *file, hc_raster *raster);
bool hc_decode_bmp(const hc_buffer *file, hc_raster *raster);

#endif
