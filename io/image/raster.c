#include "io/image/raster.h"

#include "base/error.h"
#include "base/limits.h"

static int64_t row_bytes(const hc_raster *raster) {
    return (int64_t)raster->width * raster->channels * (raster->maximum > UINT8_MAX ? 2 : 1);
}

bool hc_raster_check_size(hc_raster *raster, int64_t width, int64_t height) {
    raster->is_too_large = width > 0 && height > 0 && hc_product(width, height) > HC_MOST_PIXELS;
    return (width > 0 && height > 0 && !raster->is_too_large) ||
           hc_fail("it claims to be %lld x %lld; a picture has from 1 to 2^29 pixels",
                   (long long)width, (long long)height);
}

bool hc_raster_prepare(hc_raster *raster, int64_t width, int64_t height, int channels,
                       int maximum) {
    *raster = (hc_raster){(int)width, (int)height, channels, maximum, raster->samples};
    return hc_buffer_resize(&raster->samples, row_bytes(raster) * height, 1);
}

uint8_t *hc_raster_row(const hc_raster *raster, int y) {
    return (uint8_t *)raster->samples.data + y * row_bytes(raster);
}
