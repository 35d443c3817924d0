#include "io/image/decoders.h"

#include "base/error.h"

#ifdef HC_HAVE_JPEG

#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include <jerror.h>
#include <jpeglib.h>

static void on_error(j_common_ptr jpeg) {
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    if (jpeg->err->msg_code == JERR_OUT_OF_MEMORY)
        hc_error_set("out of memory");
    else
        hc_error_set("damaged JPEG: %s", message);
    longjmp(*(jmp_buf *)jpeg->client_data, 1);
}

// Whether all scans have begun. Huffman decoding then notices if the last one lacks any data.
static bool is_in_last_scan(j_decompress_ptr jpeg) {
    if (!jpeg->progressive_mode)
        return jpeg->comps_in_scan > 0 && jpeg->comps_in_scan == jpeg->num_components;
    for (int i = 0; jpeg->coef_bits && i < jpeg->num_components * DCTSIZE2; i++)
        if (jpeg->coef_bits[i / DCTSIZE2][i % DCTSIZE2] != 0)
            return false;
    return jpeg->coef_bits != NULL;
}

// libjpeg only warns of missing or corrupt data, and fills the rest with grey. The warnings that
// are let through concern padding, unused fields and markers, and cost no pixel.
static void on_message(j_common_ptr common, int level) {
    j_decompress_ptr jpeg = (j_decompress_ptr)common;
    int code = jpeg->err->msg_code;
    bool lacks_only_end = code == JWRN_JPEG_EOF && !jpeg->arith_code && is_in_last_scan(jpeg);
    if (level < 0 && code != JWRN_EXTRANEOUS_DATA && code != JWRN_JFIF_MAJOR &&
        code != JWRN_ADOBE_XFORM && code != JWRN_NOT_SEQUENTIAL && !lacks_only_end)
        on_error(common);
}

static int orientation_of(j_decompress_ptr jpeg) {
    static const char name[] = "Exif\0"; // APP1 segments hold other things too
    for (jpeg_saved_marker_ptr segment = jpeg->marker_list; segment; segment = segment->next)
        if (segment->data_length > sizeof name && memcmp(segment->data, name, sizeof name) == 0)
            return hc_exif_orientation(segment->data + sizeof name,
                                       segment->data_length - sizeof name);
    return 0;
}

// Adobe, whose convention CMYK files follow, stores the inks inverted.
static void cmyk_to_rgb(hc_raster *raster) {
    uint8_t *to = hc_raster_row(raster, 0);
    const uint8_t *from = to;
    for (int64_t i = 0; i < (int64_t)raster->width * raster->height; i++, from += 4)
        for (int c = 0; c < 3; c++)
            *to++ = (uint8_t)((from[c] * from[3] + UINT8_MAX / 2) / UINT8_MAX);
    raster->channels = 3;
}

static bool read_rows(j_decompress_ptr jpeg, const hc_buffer *file, hc_raster *raster) {
    jpeg_create_decompress(jpeg);
    jpeg_mem_src(jpeg, (const unsigned char *)file->data, file->size);
    jpeg_save_markers(jpeg, JPEG_APP0 + 1, UINT16_MAX);
    jpeg_read_header(jpeg, TRUE);
    jpeg_calc_output_dimensions(jpeg);
    if (jpeg->out_color_space == JCS_UNKNOWN)
        return hc_fail("this JPEG is neither grey, RGB nor CMYK");
    if (!hc_raster_check_size(raster, jpeg->output_width, jpeg->output_height))
        return false;
    // Huffman coding takes at least a bit for each block of 8 x 8 samples. Arithmetic coding has no
    // such floor, so a few bytes could claim gigabytes, and is held to the same.
    uint64_t blocks = 0;
    for (int c = 0; c < jpeg->num_components; c++)
        blocks +=
            (uint64_t)jpeg->comp_info[c].width_in_blocks * jpeg->comp_info[c].height_in_blocks;
    if (blocks / 8 > file->size)
        return jpeg->arith_code ? hc_fail("it has been cut short, or is an almost blank "
                                          "arithmetic-coded JPEG; convert that to PNG")
                                : hc_fail("the file has been cut short");
    if (!hc_raster_prepare(raster, jpeg->output_width, jpeg->output_height, jpeg->output_components,
                           UINT8_MAX))
        return false;
    raster->orientation = orientation_of(jpeg);
    jpeg_start_decompress(jpeg);
    while (jpeg->output_scanline < jpeg->output_height) {
        JSAMPROW row = hc_raster_row(raster, (int)jpeg->output_scanline);
        jpeg_read_scanlines(jpeg, &row, 1);
    }
    if (jpeg->out_color_space == JCS_CMYK)
        cmyk_to_rgb(raster);
    return true;
}

// libjpeg reports errors by jumping here, so nothing that changes afterwards lives in this frame.
static bool read_guarded(j_decompress_ptr jpeg, const hc_buffer *file, hc_raster *raster) {
    if (setjmp(*(jmp_buf *)jpeg->client_data))
        return false;
    return read_rows(jpeg, file, raster);
}

bool hc_decode_jpeg(const hc_buffer *file, hc_raster *raster) {
    jmp_buf escape;
    struct jpeg_error_mgr errors;
    struct jpeg_decompress_struct jpeg = {.err = jpeg_std_error(&errors), .client_data = &escape};
    errors.error_exit = on_error;
    errors.emit_message = on_message;
    bool ok = read_guarded(&jpeg, file, raster);
    jpeg_destroy_decompress(&jpeg);
    return ok;
}

#else

bool hc_decode_jpeg(const hc_buffer *file, hc_raster *raster) {
    (void)file, (void)raster;
    return hc_fail(
        "this build reads no JPEG; install libjpeg-turbo (make deps) and run make again");
}

#endif
