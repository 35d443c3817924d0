#include "layers/input/frames/resize.h"
#include "column/interface/departure.h"

#include <math.h>

enum { TAPS = 4, AT_ONCE = 256 };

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

static void resample(const hc_image *from, const stencil *rows, const stencil *columns,
                     float *pixel) {
    for (int f = 0; f < from->features; f++) {
        float sum = 0;
        for (int j = 0; j < rows->count; j++)
            for (int i = 0; i < columns->count; i++)
                sum += rows->weight[j] * columns->weight[i] *
                       hc_pixel(from, columns->index[i], rows->index[j])[f];
        pixel[f] = sum;
    }
}

static const char *departure_of(const hc_image *from, int width, int height, int interpolation) {
    if (width == 1 || height == 1 ||
        (interpolation == HC_BICUBIC && (from->width == 1 || from->height == 1)))
        return HC_DEPARTS_BY_THIN_FRAME;
    if (interpolation == HC_NEAREST_NEIGHBOR && from->memory.size / sizeof(float) > 1 << 24)
        return HC_DEPARTS_BY_HUGE_FRAME;
    return from->departure;
}

// Some columns at a time, so that their stencils are made once and need no memory.
bool hc_resize(const hc_image *from, hc_resized_axis x, hc_resized_axis y, int interpolation,
               hc_image *to) {
    if (!hc_image_set_size(to, x.count, y.count, from->features))
        return false;
    to->departure = departure_of(from, x.size, y.size, interpolation);
    for (int left = 0; left < x.count; left += AT_ONCE) {
        int count = hc_min(AT_ONCE, x.count - left);
        stencil columns[AT_ONCE];
        for (int i = 0; i < count; i++)
            columns[i] = stencil_at(x.first + left + i, from->width, x.size, interpolation);
        for (int row = 0; row < y.count; row++) {
            stencil rows = stencil_at(y.first + row, from->height, y.size, interpolation);
            for (int i = 0; i < count; i++)
                resample(from, &rows, &columns[i], hc_pixel(to, left + i, row));
        }
    }
    return true;
}
