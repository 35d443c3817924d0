#include "layers/input/resize.h"

#include <math.h>

enum { TAPS = 4 };

typedef struct {
    int count;
    int index[TAPS];
    float weight[TAPS];
} stencil;

static float cubic(float a) {
    return a < 1 ? 1 + a * a * (a - 2) : a < 2 ? 4 + a * (-8 + a * (5 - a)) : 0;
}

// Where output k of `to` takes its value among `from` samples.
static stencil stencil_at(int k, int from, int to, int interpolation) {
    float last = (float)(from - 1), at = to == 1 ? last / 2 : last / (float)(to - 1) * (float)k;
    if (interpolation == HC_NEAREST_NEIGHBOR)
        return (stencil){1, {hc_min(from - 1, (int)nearbyintf(at))}, {1}};
    stencil taps = {.count = TAPS};
    for (int tap = 0; tap < TAPS; tap++) {
        int i = (int)floorf(at) - 1 + tap;
        int reflected = i < 0 ? -i : i >= from ? 2 * from - 1 - i : i;
        taps.index[tap] = hc_max(0, hc_min(from - 1, reflected));
        taps.weight[tap] = cubic(fabsf(at - (float)i));
    }
    return taps;
}

static void resample(const hc_image *from, stencil rows, stencil columns, float *pixel) {
    for (int f = 0; f < from->features; f++)
        pixel[f] = 0;
    for (int j = 0; j < rows.count; j++) {
        for (int i = 0; i < columns.count; i++) {
            const float *source = hc_pixel(from, columns.index[i], rows.index[j]);
            for (int f = 0; f < from->features; f++)
                pixel[f] += rows.weight[j] * columns.weight[i] * source[f];
        }
    }
}

bool hc_resize(const hc_image *from, int width, int height, int interpolation, hc_image *to) {
    if (!hc_image_set_size(to, width, height, from->features))
        return false;
    for (int y = 0; y < height; y++) {
        stencil rows = stencil_at(y, from->height, height, interpolation);
        for (int x = 0; x < width; x++)
            resample(from, rows, stencil_at(x, from->width, width, interpolation),
                     hc_pixel(to, x, y));
    }
    return true;
}
