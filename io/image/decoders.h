// A decoder for each picture format, from the bytes of a file to a raster. Their errors do not name
// the file; the caller does.
#ifndef HC_IO_IMAGE_DECODERS_H
#define HC_IO_IMAGE_DECODERS_H

#include "io/image/raster.h"

// The orientation in a block of EXIF data, which begins with a TIFF header. 0 if it has none.
int hc_exif_orientation(const uint8_t *exif, size_t size);

bool hc_decode_png(const hc_buffer *file, hc_raster *raster);
bool hc_decode_jpeg(const hc_buffer *file, hc_raster *raster);
bool hc_decode_pnm(const hc_buffer *file, hc_raster *raster);
bool hc_decode_bmp(const hc_buffer *file, hc_raster *raster);

#endif
