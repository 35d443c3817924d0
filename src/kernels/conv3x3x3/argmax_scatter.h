// The input's gradient of a 3 x 3 x 3 kernel behind a pool of 2. One row of the kernel, for a group
// of output features and a few vectors of input features, is copied to where it fits the first
// cache. The sums then slide along a row of the input in registers.
#ifndef HC_KERNELS_CONV3X3X3_ARGMAX_SCATTER_H
#define HC_KERNELS_CONV3X3X3_ARGMAX_SCATTER_H

#include "kernels/conv3x3x3/block.h"
#include "kernels/convolution/argmax.h"

enum { ROW_VECTORS = 2, ROW_FEATURES = 64, MOST_PAIRS = 256 };

typedef struct {
    vec of[TAPS][ROW_FEATURES][ROW_VECTORS];
} kernel_row;

// The features whose maximum is at each of two neighbouring outputs, as a bit for each.
typedef struct {
    uint64_t features[2];
} pair_list;

// Whole or partial rows of outputs, before pooling, counted with y fastest.
typedef struct {
    const hc_pooled_gradient *gradient;
    hc_span features, rows, pairs;
    pair_list lists[MOST_PAIRS];
} row_batch;

KERNEL_INLINE void sum_maxima(uint64_t bits, const float *values, const kernel_row *weights,
                              vec (*sum)[ROW_VECTORS]) {
    for (; bits; bits &= bits - 1) {
        uint64_t f = (unsigned)__builtin_ctzll(bits);
        const vec(*taps)[ROW_VECTORS] = &weights->of[0][f];
        KEEP_IN_REGISTER(taps);
        vec value = vec_all(values[f]);
        UNROLLED for (int x = 0; x < TAPS; x++) {
            UNROLLED for (int v = 0; v < ROW_VECTORS; v++) {
                sum[x][v] = vec_fma(value, taps[x * ROW_FEATURES][v], sum[x][v]);
            }
        }
    }
}

KERNEL_INLINE void add_pixel(vec scale, const vec *sum, float *to, int lanes) {
    UNROLLED for (int v = 0; v < ROW_VECTORS; v++, to += LANES, lanes -= LANES) {
        if (lanes > 0)
            vec_add_scaled(scale, sum[v], to, hc_min(LANES, lanes));
    }
}

KERNEL_INLINE void slide_along(const row_batch *batch, const pair_list *list, const float *values,
                               const kernel_row *weights, float *to, int lanes) {
    const hc_geometry *geometry = batch->gradient->geometry;
    int64_t outputs = geometry->filters, inputs = geometry->channels;
    vec scale = vec_all(batch->gradient->scale), sum[TAPS + 1][ROW_VECTORS] = {{{0}}};
    for (const pair_list *end = list + (batch->pairs.end - batch->pairs.first); list < end;
         list++, values += outputs, to += 2 * inputs) {
        // A mispredicted end of a list would otherwise be followed by a wait for these.
        UNROLLED for (int f = 0; f < ROW_FEATURES; f += LINE_FLOATS) {
            __builtin_prefetch(values + outputs + f);
        }
        UNROLLED for (int f = 0; f < ROW_VECTORS * LANES; f += LINE_FLOATS) {
            __builtin_prefetch(to + 4 * inputs + f);
            __builtin_prefetch(to + 5 * inputs + f);
        }
        sum_maxima(list->features[0], values, weights, sum);
        sum_maxima(list->features[1], values, weights, sum + 1);
        UNROLLED for (int x = 0; x < 2; x++) {
            add_pixel(scale, sum[x], to + x * inputs, lanes);
            UNROLLED for (int v = 0; v < ROW_VECTORS; v++) {
                sum[x][v] = sum[x + 2][v];
                sum[x + 2][v] = vec_all(0);
            }
        }
    }
    UNROLLED for (int x = 0; x < 2; x++) add_pixel(scale, sum[x], to + x * inputs, lanes);
}

// `input` is shifted by the kernel's row, and by its first input feature.
static __attribute__((noinline)) void scatter_rows(const row_batch *batch, hc_span rows,
                                                   const kernel_row *weights, hc_field input,
                                                   int lanes) {
    const hc_pooled_gradient *gradient = batch->gradient;
    int64_t x = batch->pairs.first, count = batch->pairs.end - x;
    for (int row = rows.first; row < rows.end; row++) {
        int z = row / (2 * gradient->size.y), y = row % (2 * gradient->size.y);
        const float *values = gradient->values.origin + z / 2 * gradient->values.stride_z +
                              y / 2 * gradient->values.stride_y + x * gradient->geometry->filters +
                              batch->features.first;
        float *to = input.origin + z * input.stride_z + y * input.stride_y +
                    (2 * x - 1) * gradient->geometry->channels;
        const pair_list *list = batch->lists + (row - batch->rows.first) * count;
        if (lanes == ROW_VECTORS * LANES)
            slide_along(batch, list, values, weights, to, ROW_VECTORS * LANES);
        else
            slide_along(batch, list, values, weights, to, lanes);
    }
}

static void list_argmax(row_batch *batch) {
    const hc_pooled_gradient *gradient = batch->gradient;
    int64_t outputs = gradient->geometry->filters;
    pair_list *list = batch->lists;
    for (int row = batch->rows.first; row < batch->rows.end; row++) {
        int z = row / (2 * gradient->size.y), y = row % (2 * gradient->size.y);
        const uint8_t *argmax =
            argmax_at(gradient, (hc_point){.z = z / 2, .y = y / 2}) + batch->features.first;
        for (int x = batch->pairs.first; x < batch->pairs.end; x++, list++)
            for (int i = 0; i < 2; i++)
                list->features[i] =
                    features_at(argmax + x * outputs, batch->features.end - batch->features.first,
                                z % 2 * 4 + y % 2 * 2 + i);
    }
}

static void copy_kernel_row(const row_batch *batch, const float *from, int lanes, kernel_row *to) {
    int64_t inputs = batch->gradient->geometry->channels;
    for (int f = 0; f < batch->features.end - batch->features.first; f++) {
        UNROLLED for (int x = 0; x < TAPS; x++) {
            UNROLLED for (int v = 0; v < ROW_VECTORS; v++) {
                const float *at = from + (f * TAPS * TAPS * TAPS + x) * inputs + (int64_t)v * LANES;
                to->of[x][f][v] = v * LANES < lanes ? vec_load(at) : vec_all(0);
            }
        }
    }
}

// The rows of the batch from which a tap along z reaches the slices.
static hc_span rows_reaching(const row_batch *batch, hc_span slices, hc_span taps) {
    int height = 2 * batch->gradient->size.y;
    return (hc_span){hc_max(batch->rows.first, (slices.first + 2 - taps.end) * height),
                     hc_min(batch->rows.end, (slices.end + 1 - taps.first) * height)};
}

static void scatter_batch(const row_batch *batch, const float *weights, hc_field input,
                          hc_span slices, hc_span inputs) {
    int64_t all = batch->gradient->geometry->channels;
    kernel_row copy;
    for (int tap = 0; tap < TAPS * TAPS; tap++) {
        int z = tap / TAPS, y = tap % TAPS;
        hc_span rows = rows_reaching(batch, slices, (hc_span){z, z + 1});
        for (int first = inputs.first; rows.first < rows.end && first < inputs.end;
             first += ROW_VECTORS * LANES) {
            int lanes = hc_min(ROW_VECTORS * LANES, inputs.end - first);
            hc_field shifted = input;
            shifted.origin += (z - 1) * input.stride_z + (y - 1) * input.stride_y + first;
            copy_kernel_row(
                batch, weights + (batch->features.first * TAPS * TAPS + tap) * TAPS * all + first,
                lanes, &copy);
            scatter_rows(batch, rows, &copy, shifted, lanes);
        }
    }
}

// Where batches end depends on the shape alone, and so does the order of each sum.
static void argmax_scatter_3x3x3(const hc_pooled_gradient *gradient, const float *weights,
                                 hc_field input, hc_span slices, hc_span inputs) {
    int outputs = gradient->geometry->filters, width = gradient->size.x;
    int rows = 4 * gradient->size.z * gradient->size.y, step = hc_max(1, MOST_PAIRS / width);
    row_batch batch = {gradient};
    for (int row = 0; row < rows; row += step) {
        batch.rows = (hc_span){row, hc_min(rows, row + step)};
        batch.rows = rows_reaching(&batch, slices, (hc_span){0, TAPS});
        for (int x = 0; batch.rows.first < batch.rows.end && x < width; x += MOST_PAIRS) {
            batch.pairs = (hc_span){x, hc_min(width, x + MOST_PAIRS)};
            for (int f = 0; f < outputs; f += ROW_FEATURES) {
                batch.features = (hc_span){f, hc_min(outputs, f + ROW_FEATURES)};
                list_argmax(&batch);
                scatter_batch(&batch, weights, input, slices, inputs);
            }
        }
    }
}

#endif
