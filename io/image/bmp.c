// Uncompressed BMP: palettes of 1, 4 or 8 bits, and direct colour of 16, 24 or 32 bits.
#include "io/image/decoders.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

// Offsets in the file.
enum {
    PIXELS_AT = 10,
    INFO_AT = 14,
    WIDTH_AT = 18,
    HEIGHT_AT = 22,
    BITS_AT = 28,
    COMPRESSION_AT = 30,
    MASKS_AT = 54
};
enum { SHORTEST_INFO = 40, INFO_WITH_ALPHA_MASK = 56, PLAIN = 0, BIT_FIELDS = 3 };

typedef struct {
    const hc_buffer *file;
    int bits;
    int64_t palette, pixels;
    uint32_t masks[4]; // red, green, blue, alpha
} bitmap;

// What lies beyond the file reads as 0.
static uint32_t number_at(const hc_buffer *file, int64_t offset, int size) {
    uint32_t number = 0;
    if (offset + size <= (int64_t)file->size)
        memcpy(&number, file->data + offset, (size_t)size);
    return number;
}

static void choose_masks(bitmap *bmp) {
    static const uint32_t wide[] = {0xFF0000, 0xFF00, 0xFF}, narrow[] = {0x7C00, 0x3E0, 0x1F};
    bool has_fields = number_at(bmp->file, COMPRESSION_AT, 4) == BIT_FIELDS;
    for (int c = 0; c < 3; c++)
        bmp->masks[c] = has_fields ? number_at(bmp->file, MASKS_AT + 4 * c, 4)
                                   : (bmp->bits == 16 ? narrow : wide)[c];
    if (has_fields && number_at(bmp->file, INFO_AT, 4) >= INFO_WITH_ALPHA_MASK)
        bmp->masks[3] = number_at(bmp->file, MASKS_AT + 12, 4);
    else if (!has_fields && bmp->bits == 32)
        bmp->masks[3] = 0xFF000000;
}

static uint32_t colour_at(const bitmap *bmp, int64_t row, int64_t x) {
    int64_t bit = x * bmp->bits;
    if (bmp->bits > 8)
        return number_at(bmp->file, row + bit / 8, bmp->bits / 8);
    uint32_t byte = number_at(bmp->file, row + bit / 8, 1);
    int64_t index = byte >> (8 - bmp->bits - bit % 8) & ((1U << bmp->bits) - 1);
    return number_at(bmp->file, bmp->palette + 4 * index, 3);
}

static uint8_t sample_of(uint32_t colour, uint32_t mask) {
    return mask ? (uint8_t)(((uint64_t)(colour & mask) * UINT8_MAX + mask / 2) / mask) : 0;
}

// Most programs leave the fourth byte of a pixel at 0, and mean an opaque picture.
static void make_opaque_unless_used(hc_raster *raster) {
    uint8_t *samples = hc_raster_row(raster, 0);
    for (size_t i = 3; i < raster->samples.size; i += 4)
        if (samples[i] != 0)
            return;
    for (size_t i = 3; i < raster->samples.size; i += 4)
        samples[i] = UINT8_MAX;
}

bool hc_decode_bmp(const hc_buffer *file, hc_raster *raster) {
    uint32_t info_size = number_at(file, INFO_AT, 4), packing = number_at(file, COMPRESSION_AT, 4);
    bitmap bmp = {file,
                  (int)number_at(file, BITS_AT, 2),
                  (int64_t)INFO_AT + info_size,
                  number_at(file, PIXELS_AT, 4),
                  {0}};
    bool known_depth = bmp.bits == 1 || bmp.bits == 4 || (bmp.bits % 8 == 0 && bmp.bits <= 32);
    if (info_size < SHORTEST_INFO || bmp.bits == 0 || !known_depth ||
        (packing != PLAIN && packing != BIT_FIELDS))
        return hc_fail("this BMP is compressed, damaged or of a rare kind; convert it to PNG");
    int64_t width = (int32_t)number_at(file, WIDTH_AT, 4);
    int64_t height = (int32_t)number_at(file, HEIGHT_AT, 4); // negative if the top row is first
    if (!hc_raster_check_size(raster, width, llabs(height)))
        return false;
    int64_t stride = (width * bmp.bits + 31) / 32 * 4;
    if (hc_product(stride, llabs(height)) > (int64_t)file->size - bmp.pixels)
        return hc_fail("the file has been cut short");
    if (!hc_raster_prepare(raster, width, llabs(height), 4, UINT8_MAX))
        return false;
    choose_masks(&bmp);
    for (int y = 0; y < raster->height; y++) {
        int64_t row = bmp.pixels + stride * (height < 0 ? y : height - 1 - y);
        uint8_t *sample = hc_raster_row(raster, y);
        for (int x = 0; x < width; x++) {
            uint32_t colour = colour_at(&bmp, row, x);
            for (int c = 0; c < 4; c++)
                *sample++ = sample_of(colour, bmp.masks[c]);
        }
    }
    make_opaque_unless_used(raster);
    return true;
}
