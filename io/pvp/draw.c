#include "io/pvp/draw.h"

#include "base/error.h"
#include "io/pvp/layer.h"
#include "io/pvp/weights.h"

#include <math.h>

enum { GAP = 3, WANTED_SIDE = 900, LARGEST_SIDE = 1 << 15, MOST_ELEMENTS = 8, COLOURS = 3 };

typedef struct {
    hc_image *picture;
    int panel_width, panel_height;
} sheet;

// The values that become black and white.
typedef struct {
    float low, high;
} contrast;

static bool lay_out(sheet *s, int64_t columns, int64_t rows, int width, int height) {
    int64_t side = hc_max64(columns * (width + GAP), rows * (height + GAP));
    if (side > LARGEST_SIDE)
        return hc_fail("the picture would be %lld pixels across; the limit is %d", (long long)side,
                       LARGEST_SIDE);
    int zoom = (int)hc_max64(1, WANTED_SIDE / hc_max64(columns * width, rows * height));
    s->panel_width = zoom * width;
    s->panel_height = zoom * height;
    if (!hc_image_set_size(s->picture, (int)columns * (s->panel_width + GAP) + GAP,
                           (int)rows * (s->panel_height + GAP) + GAP, COLOURS))
        return false;
    hc_fill(hc_pixel(s->picture, 0, 0), (int64_t)(s->picture->memory.size / sizeof(float)), 1);
    return true;
}

static float shade(const float *pixel, int features, int colour) {
    if (features == 1 || features == COLOURS)
        return pixel[colour % features];
    float sum = 0;
    for (int f = 0; f < features; f++)
        sum += fabsf(pixel[f]);
    return sum;
}

static void widen(contrast *range, const float *values, hc_shape shape) {
    for (int64_t at = 0; at < hc_element_size(shape); at += shape.nf) {
        for (int colour = 0; colour < COLOURS; colour++) {
            float value = shade(values + at, shape.nf, colour);
            if (isfinite(value))
                *range = (contrast){fminf(range->low, value), fmaxf(range->high, value)};
        }
    }
}

static void draw_panel(const sheet *s, int column, int row, const float *values, hc_shape shape,
                       contrast range) {
    int left = GAP + column * (s->panel_width + GAP), top = GAP + row * (s->panel_height + GAP);
    for (int64_t y = 0; y < s->panel_height; y++) {
        for (int64_t x = 0; x < s->panel_width; x++) {
            int64_t at = y * shape.ny / s->panel_height * shape.nx + x * shape.nx / s->panel_width;
            for (int colour = 0; colour < COLOURS; colour++)
                hc_pixel(s->picture, left + (int)x, top + (int)y)[colour] =
                    range.high > range.low
                        ? (shade(values + at * shape.nf, shape.nf, colour) - range.low) /
                              (range.high - range.low)
                        : 0.5F;
        }
    }
}

static bool draw_kernels(const hc_weight_reader *reader, hc_pool *pool, hc_image *picture) {
    const hc_pvp_weight_header *header = &reader->header;
    hc_shape patch = {.nb = 1, .nz = 1, .ny = header->nyp, .nx = header->nxp, .nf = header->nfp};
    int64_t count = (int64_t)header->patches * header->base.num_records,
            size = hc_element_size(patch);
    int64_t columns = (int64_t)ceil(sqrt((double)count));
    sheet s = {.picture = picture};
    if (!lay_out(&s, columns, (count + columns - 1) / columns, patch.nx, patch.ny))
        return false;
    float *values = hc_pool_alloc(pool, count * size, sizeof *values);
    if (!values || !hc_weight_file_read(reader, count, values))
        return false;
    for (int64_t k = 0; k < count; k++, values += size) {
        contrast range = {0, 0};
        widen(&range, values, patch);
        if (range.low < 0) // so that 0 is grey
            range = (contrast){fminf(range.low, -range.high), fmaxf(range.high, -range.low)};
        draw_panel(&s, (int)(k % columns), (int)(k / columns), values, patch, range);
    }
    return true;
}

static bool check_write(const char *path, int writes, int write) {
    return (write < writes && write >= -writes) ||
           hc_fail("%s holds %d written times, so there is no frame %d", path, writes, write);
}

// The reader by itself wraps a negative frame round as often as it takes.
static bool open_write(hc_weight_reader *reader, const char *path, int write) {
    if (write < -1 && !(hc_weight_file_open(reader, path, -1) &&
                        check_write(path, reader->frames, write) && hc_file_close(&reader->file)))
        return false;
    return hc_weight_file_open(reader, path, write);
}

bool hc_draw_weights(const char *path, int write, hc_image *picture) {
    hc_weight_reader reader;
    hc_pool pool = {0};
    bool ok = open_write(&reader, path, write) && draw_kernels(&reader, &pool, picture);
    hc_pool_free(&pool);
    return hc_file_close(&reader.file) && ok;
}

// The first batch elements of one write of a layer.
typedef struct {
    hc_shape shape;
    float *values;
} excerpt;

static bool read_write(hc_pvp_reader *reader, int write, hc_pool *pool, excerpt *e) {
    int batch;
    if (!hc_pvp_count_batch(reader, &batch))
        return false;
    int writes = reader->shape.nb / batch;
    if (!check_write(reader->file.path.text, writes, write))
        return false;
    e->shape = reader->shape;
    e->shape.nb = hc_min(batch, MOST_ELEMENTS);
    e->values = hc_pool_alloc(pool, hc_shape_size(e->shape), sizeof(float));
    bool ok = e->values != NULL;
    for (int b = 0; ok && b < e->shape.nb; b++)
        ok = hc_pvp_read_frame(reader, hc_floor_mod(write, writes) * batch + b,
                               e->values + b * hc_element_size(e->shape));
    return ok;
}

static const float *element_of(const excerpt *e, int element) {
    return e->values + element * hc_element_size(e->shape);
}

static bool draw_excerpts(const excerpt *excerpts, int count, hc_image *picture) {
    int rows = MOST_ELEMENTS, width = 1, height = 1;
    for (int i = 0; i < count; i++) {
        rows = hc_min(rows, excerpts[i].shape.nb);
        width = hc_max(width, excerpts[i].shape.nx);
        height = hc_max(height, excerpts[i].shape.ny);
    }
    sheet s = {.picture = picture};
    if (!lay_out(&s, count, rows, width, height))
        return false;
    for (int b = 0; b < rows; b++) {
        for (int i = 0; i < count; i++) {
            // Only layers of one shape are comparable.
            contrast range = {INFINITY, -INFINITY};
            for (int j = 0; j < count; j++)
                if (hc_same_element_shape(excerpts[i].shape, excerpts[j].shape))
                    widen(&range, element_of(&excerpts[j], b), excerpts[j].shape);
            draw_panel(&s, i, b, element_of(&excerpts[i], b), excerpts[i].shape, range);
        }
    }
    return true;
}

bool hc_draw_layers(const char *const *paths, int count, int write, hc_image *picture) {
    hc_pool pool = {0};
    excerpt *excerpts = hc_pool_alloc(&pool, count, sizeof *excerpts);
    bool ok = excerpts != NULL;
    for (int i = 0; ok && i < count; i++) {
        hc_pvp_reader reader;
        ok = hc_pvp_open(&reader, paths[i]) && read_write(&reader, write, &pool, &excerpts[i]);
        hc_pvp_close(&reader);
    }
    ok = ok && draw_excerpts(excerpts, count, picture);
    hc_pool_free(&pool);
    return ok;
}
