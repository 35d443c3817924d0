#include "io/image/image.h"

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "column/interface/departure.h"
#include "io/image/decoders.h"

#include <string.h>

enum { LARGE_FILE = 1 << 25, START_SIZE = 1 << 17 };

bool hc_image_set_size(hc_image *image, int width, int height, int features) {
    image->width = width;
    image->height = height;
    image->features = features;
    image->departure = NULL;
    return hc_buffer_resize(&image->memory, hc_product((int64_t)width * height, features),
                            sizeof(float));
}

typedef bool decoder(const hc_buffer *file, hc_raster *raster);

// NULL, with an error, if there is none.
static decoder *decoder_for(const hc_buffer *file) {
    static const struct {
        const char *magic, *name;
        decoder *decode;
    } formats[] = {{"\x89PNG", "PNG", hc_decode_png},
                   {"\xFF\xD8\xFF", "JPEG", hc_decode_jpeg},
                   {"P5", "PNM", hc_decode_pnm},
                   {"P6", "PNM", hc_decode_pnm},
                   {"BM", "BMP", hc_decode_bmp},
                   {"GIF8", "GIF", NULL},
                   {"II*", "TIFF", NULL},
                   {"MM", "TIFF", NULL},
                   {"RIFF", "WebP", NULL},
                   {"8BPS", "PSD", NULL},
                   {"#?RADIANCE", "HDR", NULL},
                   {"P1", "PBM", NULL},
                   {"P4", "PBM", NULL},
                   {"P2", "text PNM", NULL},
                   {"P3", "text PNM", NULL}};
    for (int i = 0; i < HC_COUNT(formats); i++) {
        if (!hc_starts_with(hc_buffer_text(file), formats[i].magic))
            continue;
        if (!formats[i].decode)
            hc_error_set("the %s format is not read; convert it to PNG", formats[i].name);
        return formats[i].decode;
    }
    hc_error_set("it is not a PNG, JPEG, PNM or BMP picture (a list of pictures must end in .txt)");
    return NULL;
}

// A large file is not read whole only to be refused for its format or its size.
static bool check_start(const hc_file *file, hc_buffer *start) {
    if (!hc_buffer_resize(start, START_SIZE, 1) || !hc_file_read(file, 0, start->data, START_SIZE))
        return false;
    hc_raster raster = {0};
    decoder *decode = decoder_for(start);
    bool is_refused = !decode || (!decode(start, &raster) && raster.is_too_large);
    hc_buffer_free(&raster.samples);
    if (is_refused)
        return hc_fail_in("cannot read %s: ", file->path.text);
    hc_error_clear(); // the start alone seems cut short
    return true;
}

static bool read_file(const char *path, hc_buffer *content) {
    hc_file file;
    bool ok = hc_file_open(&file, path, HC_FILE_READ) &&
              (file.size < LARGE_FILE || check_start(&file, content)) &&
              hc_file_read_whole(&file, INT64_MAX, content);
    return hc_file_close(&file) && ok;
}

static void fit_channels(const float *from, int channels, float *to, int features) {
    bool is_colour = channels >= 3;
    if (features <= 2)
        to[0] = is_colour ? 0.30F * from[0] + 0.59F * from[1] + 0.11F * from[2] : from[0];
    for (int c = 0; features > 2 && c < 3; c++)
        to[c] = from[is_colour ? c : 0];
    if (features % 2 == 0)
        to[features - 1] = channels % 2 == 0 ? from[channels - 1] : 1;
}

static void convert_bytes(const uint8_t *samples, int64_t count, float maximum, float *values) {
#pragma omp simd
    for (int64_t i = 0; i < count; i++)
        values[i] = (float)samples[i] / maximum;
}

// How the stored rows are brought upright: first mirrored, then with x and y exchanged.
static const struct {
    bool mirrors_x, mirrors_y, transposes;
} turns[] = {[2] = {true, false, false}, [3] = {true, true, false}, [4] = {false, true, false},
             [5] = {false, false, true}, [6] = {false, true, true}, [7] = {true, true, true},
             [8] = {true, false, true}};

static float *upright_pixel(const hc_raster *raster, const hc_image *image, int x, int y) {
    x = turns[raster->orientation].mirrors_x ? raster->width - 1 - x : x;
    y = turns[raster->orientation].mirrors_y ? raster->height - 1 - y : y;
    return turns[raster->orientation].transposes ? hc_pixel(image, y, x) : hc_pixel(image, x, y);
}

static void convert_row(const hc_raster *raster, int y, hc_image *image) {
    const uint8_t *sample = hc_raster_row(raster, y);
    float maximum = (float)raster->maximum;
    if (raster->channels == image->features && raster->maximum <= UINT8_MAX &&
        raster->orientation <= 1) {
        convert_bytes(sample, (int64_t)raster->width * raster->channels, maximum,
                      hc_pixel(image, 0, y));
        return;
    }
    for (int x = 0; x < raster->width; x++) {
        float channels[4] = {0};
        for (int c = 0; c < raster->channels; c++) {
            int value = *sample++;
            if (raster->maximum > UINT8_MAX)
                value = value << 8 | *sample++;
            channels[c] = (float)value / maximum;
        }
        fit_channels(channels, raster->channels, upright_pixel(raster, image, x, y),
                     image->features);
    }
}

static bool convert(const hc_raster *raster, int features, hc_image *image) {
    bool transposes = turns[raster->orientation].transposes;
    if (!hc_image_set_size(image, transposes ? raster->height : raster->width,
                           transposes ? raster->width : raster->height, features))
        return false;
    for (int y = 0; y < raster->height; y++)
        convert_row(raster, y, image);
    image->pixel_format = (hc_pixel_format){raster->channels, raster->maximum};
    if (raster->orientation > 1)
        image->departure = HC_DEPARTS_BY_ORIENTATION;
    return true;
}

bool hc_image_read(const char *path, int features, hc_image *image) {
    if (strstr(path, "://"))
        return hc_fail("%s is a URL, and nothing is ever downloaded; name a local copy", path);
    HC_SCOPED(hc_buffer) file = {0};
    hc_raster raster = {0};
    bool ok = read_file(path, &file);
    decoder *decode = ok ? decoder_for(&file) : NULL;
    ok = ok && ((decode && decode(&file, &raster)) || hc_fail_in("cannot read %s: ", path)) &&
         convert(&raster, features, image);
    if (ok && file.data[0] == 'P' && raster.maximum != UINT8_MAX)
        image->departure = HC_DEPARTS_BY_PNM_MAXIMUM;
    hc_buffer_free(&raster.samples);
    return ok;
}
