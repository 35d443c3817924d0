#include "app/predict/windows.h"

#include "base/gcd.h"

#include <math.h>
#include <string.h>

// One axis, in grains: the least steps that are whole pixels in both the input and the output.
typedef struct {
    int in, out; // the pixels of a grain; `out` is 0 if all windows have the same output pixel
    int window, sample, count;
} axis;

static bool gives_vector(const hc_windows *windows) {
    return !hc_has_pixels(windows->output);
}

static axis axis_of(const hc_windows *windows, hc_shape sample, int a) {
    int in = windows->input.extent[a], out = gives_vector(windows) ? 0 : windows->output.extent[a];
    int window = (int)hc_gcd(in, out), grain = in / window;
    int length = (sample.extent[a] - 1) / grain + 1;
    int step = hc_max(1, (int)(window * (1 - windows->overlap)));
    return (axis){grain, out / window, window, length,
                  1 + hc_ceil_div(hc_max(0, length - window), step)};
}

// With other sizes, the network has trimmed its input and not only scaled it.
bool hc_windows_can_move(const hc_windows *windows) {
    for (int a = 0; a < HC_AXES; a++) {
        axis along = axis_of(windows, windows->input, a);
        if ((along.in > 1 && along.out > 1) || (windows->trims[a] && along.in != along.out))
            return false;
    }
    return true;
}

hc_shape hc_result_shape(const hc_windows *windows, hc_shape sample) {
    hc_shape result = windows->output;
    result.nb = 1;
    for (int a = 0; a < HC_AXES; a++) {
        axis along = axis_of(windows, sample, a);
        result.extent[a] = hc_max(1, along.sample * along.out);
    }
    return result;
}

int64_t hc_window_count(const hc_windows *windows, hc_shape sample) {
    int64_t count = 1;
    for (int a = 0; a < HC_AXES; a++)
        count = hc_product(count, axis_of(windows, sample, a).count);
    return count;
}

static hc_point start_of(const hc_windows *windows, hc_shape sample, int64_t index,
                         bool of_output) {
    hc_point start;
    for (int a = HC_X; a >= HC_Z; a--) {
        axis along = axis_of(windows, sample, a);
        int64_t slack = along.sample - along.window, place = index % along.count;
        start.at[a] = (int)(along.count == 1 ? slack / 2 : slack * place / (along.count - 1)) *
                      (of_output ? along.out : along.in);
        index /= along.count;
    }
    return start;
}

hc_point hc_window_start(const hc_windows *windows, hc_shape sample, int64_t index) {
    return start_of(windows, sample, index, false);
}

// An axis with one window has the weight 1, so a sample of the network's size keeps its bytes.
static bool begin(hc_blend *blend, hc_shape sample) {
    hc_shape output = blend->windows->output;
    for (int a = 0; a < HC_AXES; a++) {
        int side = output.extent[a];
        bool overlaps = axis_of(blend->windows, sample, a).count > 1;
        if (!hc_buffer_resize(&blend->weights[a], side, sizeof(float)))
            return false;
        for (int i = 0; i < side; i++) {
            double deviations = (i - (side - 1) / 2.0) / (side / 8.0);
            ((float *)blend->weights[a].data)[i] =
                overlaps ? (float)exp(-deviations * deviations / 2) : 1;
        }
    }
    blend->slab = hc_result_shape(blend->windows, sample);
    blend->slab.nz = hc_min(blend->slab.nz, output.nz);
    blend->slab.nf++;
    blend->done = 0;
    if (!hc_buffer_resize(&blend->sums, hc_element_size(blend->slab), sizeof(float)))
        return false;
    memset(blend->sums.data, 0, blend->sums.size);
    return true;
}

// Gives away the slices before `end`, which no later window reaches.
static void finish_slices(hc_blend *blend, int end) {
    hc_shape slab = blend->slab;
    int features = slab.nf - 1;
    int64_t count = (int64_t)(end - blend->done) * slab.ny * slab.nx * slab.nf;
    float *sums = (float *)blend->sums.data;
    for (float *pixel = sums; pixel < sums + count; pixel += slab.nf) {
        for (int f = 0; f < features; f++)
            pixel[f] /= pixel[features];
        blend->take_pixel(blend->context, pixel);
    }
    int64_t rest = hc_element_size(slab) - count;
    memmove(sums, sums + count, (size_t)rest * sizeof(float));
    hc_fill(sums + rest, count, 0);
    blend->done = end;
}

static float weight_at(const hc_blend *blend, int a, int at) {
    return ((const float *)blend->weights[a].data)[at];
}

// `start` is that of the window within the slab.
static void add_window(hc_blend *blend, hc_point start, const float *output) {
    hc_shape shape = blend->windows->output, slab = blend->slab;
    for (int z = hc_max(0, -start.z); z < hc_min(shape.nz, slab.nz - start.z); z++)
        for (int y = hc_max(0, -start.y); y < hc_min(shape.ny, slab.ny - start.y); y++) {
            float of_row = weight_at(blend, HC_Z, z) * weight_at(blend, HC_Y, y);
            int64_t from = ((int64_t)z * shape.ny + y) * shape.nx;
            int64_t to = ((int64_t)(start.z + z) * slab.ny + start.y + y) * slab.nx + start.x;
            for (int x = hc_max(0, -start.x); x < hc_min(shape.nx, slab.nx - start.x); x++) {
                float weight = of_row * weight_at(blend, HC_X, x);
                float *sums = (float *)blend->sums.data + (to + x) * slab.nf;
                for (int f = 0; f < shape.nf; f++)
                    sums[f] += weight * output[(from + x) * shape.nf + f];
                sums[shape.nf] += weight;
            }
        }
}

bool hc_blend_window(hc_blend *blend, hc_shape sample, int64_t index, const float *output) {
    if (index == 0 && !begin(blend, sample))
        return false;
    hc_point start = start_of(blend->windows, sample, index, true);
    if (start.z > blend->done)
        finish_slices(blend, start.z);
    start.z -= blend->done;
    add_window(blend, start, output);
    if (index + 1 == hc_window_count(blend->windows, sample))
        finish_slices(blend, blend->done + blend->slab.nz);
    return true;
}

void hc_blend_free(hc_blend *blend) {
    hc_buffer_free(&blend->sums);
    for (int a = 0; a < HC_AXES; a++)
        hc_buffer_free(&blend->weights[a]);
}
