#include "library/drawing/picture.h"

#include "base/error.h"

#include <png.h>
#include <string.h>

enum { COLOURS = 3, MOST_PIXELS = 1 << 27 };

bool hc_picture_create(hc_picture *picture, int64_t width, int64_t height) {
    if (hc_product(width, height) > MOST_PIXELS)
        return hc_fail("the picture would be %lld x %lld; the limit is 2^27 pixels",
                       (long long)width, (long long)height);
    picture->width = (int)width;
    picture->height = (int)height;
    if (!hc_buffer_resize(&picture->pixels, width * height, COLOURS))
        return false;
    memset(picture->pixels.data, UINT8_MAX, picture->pixels.size);
    return true;
}

static void append_bytes(png_structp png, png_bytep bytes, size_t size) {
    if (!hc_buffer_append(png_get_io_ptr(png), bytes, size))
        png_longjmp(png, 1);
}

static void on_error(png_structp png, png_const_charp message) {
    hc_error_set("cannot make a PNG: %s", message);
    png_longjmp(png, 1);
}

// libpng's simpler interface stops at a million pixels a side.
static bool write_rows(png_structp png, png_infop info, const hc_raster *raster) {
    static const int types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                PNG_COLOR_TYPE_RGB_ALPHA};
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_IHDR(png, info, (png_uint_32)raster->width, (png_uint_32)raster->height,
                 raster->maximum > UINT8_MAX ? 16 : 8, types[raster->channels - 1],
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_sRGB(png, info, PNG_sRGB_INTENT_PERCEPTUAL);
    png_write_info(png, info);
    for (int y = 0; y < raster->height; y++)
        png_write_row(png, hc_raster_row(raster, y));
    png_write_end(png, info);
    return true;
}

bool hc_encode_png(const hc_raster *raster, hc_buffer *file) {
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, on_error, NULL);
    png_infop info = png ? png_create_info_struct(png) : NULL;
    file->size = 0;
    if (info)
        png_set_write_fn(png, file, append_bytes, NULL);
    bool ok = info ? write_rows(png, info, raster) : hc_fail("out of memory");
    png_destroy_write_struct(&png, &info);
    return ok;
}

bool hc_picture_encode(const hc_picture *picture, hc_buffer *file) {
    hc_raster raster = {picture->width, picture->height, COLOURS, UINT8_MAX, picture->pixels};
    return hc_encode_png(&raster, file);
}

bool hc_picture_save(const hc_picture *picture, const char *path) {
    HC_SCOPED(hc_buffer) png = {0};
    return hc_picture_encode(picture, &png) && hc_file_write_all(path, png.data, png.size);
}

hc_shape hc_drawn_shape(hc_shape shape) {
    if (shape.nx > 1 || shape.ny > 1 || shape.nf == COLOURS)
        return shape;
    shape.nx = shape.nf;
    shape.nf = 1;
    return shape;
}

bool hc_panel_create(hc_panel *panel, hc_pool *pool, hc_shape shape, int longest) {
    shape = hc_drawn_shape(shape);
    int step = (hc_max(shape.nx, shape.ny) - 1) / longest + 1;
    *panel = (hc_panel){(shape.nx - 1) / step + 1, (shape.ny - 1) / step + 1};
    panel->values =
        hc_pool_alloc(pool, (int64_t)panel->width * panel->height, COLOURS * sizeof(float));
    return panel->values != NULL;
}

// Some values of a frame, from `first` on, so that neighbouring pixels share a read.
typedef struct {
    hc_frames *frames;
    int frame;
    int64_t first, count, limit;
    float values[HC_RUN_LENGTH];
} excerpt;

static bool read_pixel(excerpt *e, int64_t at, int features, float *pixel) {
    bool is_sum = features != 1 && features != COLOURS;
    double sum = 0;
    for (int f = 0; f < features; f++, at++) {
        if (at >= e->first + e->count) {
            e->first = at;
            e->count = hc_min64(HC_RUN_LENGTH, e->limit - at);
            if (!hc_frames_read(e->frames, e->frame, at, e->count, e->values))
                return false;
        }
        float value = e->values[at - e->first];
        sum += is_sum ? fabsf(value) : value;
        pixel[f % COLOURS] = value;
    }
    if (features != COLOURS)
        hc_fill(pixel, COLOURS, (float)sum);
    return true;
}

bool hc_panel_read(const hc_panel *panel, hc_frames *frames, int frame, int64_t slice) {
    hc_shape shape = hc_drawn_shape(frames->shape);
    int64_t size = (int64_t)shape.ny * shape.nx * shape.nf;
    excerpt e; // not initialised, as it is large
    e.frames = frames;
    e.frame = frame;
    e.first = e.count = 0;
    e.limit = (slice + 1) * size;
    float *pixel = panel->values;
    for (int64_t y = 0; y < panel->height; y++)
        for (int64_t x = 0; x < panel->width; x++, pixel += COLOURS) {
            int64_t at = y * shape.ny / panel->height * shape.nx + x * shape.nx / panel->width;
            if (!read_pixel(&e, slice * size + at * shape.nf, shape.nf, pixel))
                return false;
        }
    return true;
}

void hc_contrast_widen(hc_contrast *contrast, const hc_panel *panel) {
    for (int64_t i = 0; i < (int64_t)panel->width * panel->height * COLOURS; i++)
        if (isfinite(panel->values[i]))
            *contrast = (hc_contrast){fminf(contrast->low, panel->values[i]),
                                      fmaxf(contrast->high, panel->values[i])};
}

hc_contrast hc_contrast_about_zero(hc_contrast contrast) {
    float reach = fmaxf(contrast.high, -contrast.low);
    return (hc_contrast){contrast.low < 0 ? -reach : 0, reach};
}

static uint8_t shade(float value, hc_contrast contrast) {
    float level = contrast.high > contrast.low
                      ? (value - contrast.low) / (contrast.high - contrast.low)
                      : 0.5F;
    return level > 0 ? (uint8_t)lroundf(UINT8_MAX * fminf(1, level)) : 0;
}

void hc_paint(const hc_picture *picture, hc_rectangle area, const hc_panel *panel,
              hc_contrast contrast) {
    for (int64_t y = 0; y < area.height; y++) {
        const float *row = panel->values + y * panel->height / area.height * panel->width * COLOURS;
        uint8_t *out = (uint8_t *)picture->pixels.data +
                       ((area.top + y) * picture->width + area.left) * COLOURS;
        for (int64_t x = 0; x < area.width; x++)
            for (int colour = 0; colour < COLOURS; colour++)
                *out++ = shade(row[x * panel->width / area.width * COLOURS + colour], contrast);
    }
}
