// Pictures of 8-bit RGB pixels, and the panels of numbers that are painted into them.
#ifndef HC_LIBRARY_DRAWING_PICTURE_H
#define HC_LIBRARY_DRAWING_PICTURE_H

#include "io/image/raster.h"
#include "library/frames/frames.h"

#include <math.h>

typedef struct {
    int width, height;
    hc_buffer pixels;
} hc_picture;

// Replaces the buffer's content. The raster's maximum must be 255 or 65535.
bool hc_encode_png(const hc_raster *raster, hc_buffer *file);

// White.
bool hc_picture_create(hc_picture *picture, int64_t width, int64_t height);
bool hc_picture_encode(const hc_picture *picture, hc_buffer *file);
bool hc_picture_save(const hc_picture *picture, const char *path);

// One z slice of a frame or of a patch, with three values for each pixel.
typedef struct {
    int width, height;
    float *values;
} hc_panel;

// A single pixel's features are drawn side by side, unless they are a colour.
hc_shape hc_drawn_shape(hc_shape shape);
// A panel for slices of this shape, smaller than they are if a side would exceed `longest`.
bool hc_panel_create(hc_panel *panel, hc_pool *pool, hc_shape shape, int longest);
// Three features are colours; any other number above one gives the sum of magnitudes. The slices of
// weights are numbered through all patches.
bool hc_panel_read(const hc_panel *panel, hc_frames *frames, int frame, int64_t slice);

// The values that become black and white.
typedef struct {
    float low, high;
} hc_contrast;

#define HC_NO_CONTRAST ((hc_contrast){INFINITY, -INFINITY})

void hc_contrast_widen(hc_contrast *contrast, const hc_panel *panel);
// Widened so that 0 is black, or grey if any value is negative.
hc_contrast hc_contrast_about_zero(hc_contrast contrast);

typedef struct {
    int left, top, width, height;
} hc_rectangle;

void hc_paint(const hc_picture *picture, hc_rectangle area, const hc_panel *panel,
              hc_contrast contrast);

#endif
