#include "io/image/decoders.h"

#include "base/error.h"
#include "base/limits.h"

#include <png.h>
#include <string.h>

typedef struct {
    const hc_buffer *file;
    size_t at;
} source;

static void read_bytes(png_structp png, png_bytep bytes, size_t size) {
    source *from = png_get_io_ptr(png);
    if (size > from->file->size - from->at)
        png_error(png, "the file has been cut short");
    memcpy(bytes, from->file->data + from->at, size);
    from->at += size;
}

static void on_error(png_structp png, png_const_charp message) {
    // libpng has no codes for its errors.
    if (strstr(message, "memory"))
        hc_error_set("out of memory");
    else
        hc_error_set("damaged PNG: %s", message);
    png_longjmp(png, 1);
}

// A warning costs no pixel, unless the transparency or the orientation is dropped as damaged.
static void on_warning(png_structp png, png_const_charp message) {
    if (strstr(message, "tRNS: CRC") || strstr(message, "eXIf: CRC"))
        on_error(png, message);
}

// Of the optional chunks only those two are read, so text and colour profiles may be anything.
static void set_policy(png_structp png, const hc_buffer *file) {
    png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_WARN_DISCARD);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_AS_DEFAULT, (png_const_bytep) "eXIf", 1);
    png_set_chunk_malloc_max(png, file->size + png_get_chunk_malloc_max(png));
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
}

static bool read_rows(png_structp png, png_infop info, hc_raster *raster) {
    const source *from = png_get_io_ptr(png);
    set_policy(png, from->file);
    png_read_info(png, info);
    if (!hc_raster_check_size(raster, png_get_image_width(png, info),
                              png_get_image_height(png, info)))
        return false;
    uint64_t promised = (uint64_t)png_get_rowbytes(png, info) * png_get_image_height(png, info);
    if (promised / HC_BEST_COMPRESSION > from->file->size)
        return hc_fail("the file has been cut short");
    png_set_expand(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    if (!hc_raster_prepare(raster, png_get_image_width(png, info), png_get_image_height(png, info),
                           png_get_channels(png, info), (1 << png_get_bit_depth(png, info)) - 1))
        return false;
    for (int pass = 0; pass < passes; pass++)
        for (int y = 0; y < raster->height; y++)
            png_read_row(png, hc_raster_row(raster, y), NULL);
    if (from->at < from->file->size) // some programs leave out the closing chunk
        png_read_end(png, info);
    png_bytep exif;
    png_uint_32 size;
    if (png_get_eXIf_1(png, info, &size, &exif))
        raster->orientation = hc_exif_orientation(exif, size);
    return true;
}

// libpng reports errors by jumping here, so nothing that changes afterwards lives in this frame.
static bool read_guarded(png_structp png, png_infop info, hc_raster *raster) {
    if (setjmp(png_jmpbuf(png)))
        return false;
    return read_rows(png, info, raster);
}

bool hc_decode_png(const hc_buffer *file, hc_raster *raster) {
    source from = {file, 0};
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, on_error, on_warning);
    png_infop info = png ? png_create_info_struct(png) : NULL;
    if (info)
        png_set_read_fn(png, &from, read_bytes);
    bool ok = info ? read_guarded(png, info, raster) : hc_fail("out of memory");
    png_destroy_read_struct(&png, &info, NULL);
    return ok;
}
