// Pooling into a broadcast layer: threads take bands of rows, and then the ranks combine theirs.
#include "column/step/threads.h"
#include "connections/pooling/indices.h"
#include "connections/pooling/windows.h"

#include <string.h>

enum { BAND_ROWS = 64 };

bool hc_whole_window_allocate(hc_pooling *windows) {
    hc_whole_window *self = &windows->whole;
    hc_column *column = windows->base.conn.object.column;
    hc_shape subdomain = windows->base.conn.pre->subdomain.shape;
    subdomain.ny = self->bands = hc_ceil_div(subdomain.ny, BAND_ROWS);
    int64_t partials = hc_shape_size(subdomain), count = (int64_t)subdomain.nb * subdomain.nf;
    self->totals = hc_pool_alloc(&column->pool, count, sizeof *self->totals);
    if (windows->rule == HC_WINDOW_SUM)
        return self->totals &&
               hc_sums_create(&self->sums, &column->pool, &column->grid,
                              windows->base.conn.pre->domain, subdomain.nf, column->threads);
    self->partial = hc_pool_alloc(&column->pool, partials, sizeof *self->partial);
    self->rows = hc_pool_alloc(&column->pool, partials, sizeof *self->rows);
    self->argmax = hc_pool_alloc(&column->pool, count, sizeof *self->argmax);
    self->keys = hc_pool_alloc(&column->pool, count, sizeof *self->keys);
    self->own_keys = hc_pool_alloc(&column->pool, count, sizeof *self->own_keys);
    return self->partial && self->rows && self->totals && self->argmax && self->keys &&
           self->own_keys;
}

static hc_point band_start(const hc_pooling *windows, int64_t band) {
    int bands = windows->whole.bands;
    return (hc_point){.z = (int)(band / bands % windows->base.conn.pre->subdomain.shape.nz),
                      .y = (int)(band % bands) * BAND_ROWS};
}

// Rows with no halo between them are one run.
static void sum_bands(void *context, int64_t first, int64_t end, int thread) {
    const hc_pooling *windows = context;
    const hc_tensor *pre = hc_published(windows->base.conn.pre, 0);
    int64_t length = (int64_t)pre->shape.nx * pre->shape.nf;
    for (int64_t band = first; band < end; band++) {
        hc_point at = band_start(windows, band);
        int element = (int)(band / windows->whole.bands / pre->shape.nz);
        int rows = hc_min(BAND_ROWS, pre->shape.ny - at.y),
            run = pre->stride_y == length ? rows : 1;
        for (; rows > 0; rows -= run, at.y += run)
            windows->base.conn.object.column->kernels->add_terms(
                HC_VALUES, run * length, pre->shape.nf, hc_read_at(pre, element, at), NULL,
                hc_sums_part(&windows->whole.sums, thread, element));
    }
}

static void sum_layer(hc_pooling *windows, int64_t bands) {
    hc_whole_window *self = &windows->whole;
    hc_box own = windows->base.conn.pre->subdomain;
    hc_sums_clear(&self->sums);
    hc_parallel_for(windows->base.conn.object.column, own.shape.nb * bands, sum_bands, windows);
    hc_reduce_in_slice(&self->sums);
    for (int64_t i = 0; i < (int64_t)own.shape.nb * own.shape.nf; i++)
        self->totals[i] = hc_sum_value(hc_sums_totals(&self->sums, own.first_element) + i);
}

static void pool_bands(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    const hc_pooling *windows = context;
    const hc_whole_window *self = &windows->whole;
    const hc_tensor *pre = hc_published(windows->base.conn.pre, 0);
    hc_shape subdomain = pre->shape;
    int64_t length = (int64_t)subdomain.nx * subdomain.nf;
    for (int64_t band = first; band < end; band++) {
        hc_point at = band_start(windows, band);
        int element = (int)(band / self->bands / subdomain.nz);
        hc_window_row row = {windows->rule,
                             hc_tensor_read(pre) + hc_tensor_offset(pre, element, at.z, at.y, 0),
                             .stride_y = pre->stride_y,
                             .nz = 1,
                             .ny = hc_min(BAND_ROWS, subdomain.ny - at.y),
                             .x = hc_centred_axis(1, 1, 1),
                             .features = subdomain.nf,
                             .count = subdomain.nx};
        hc_fill(self->partial + band * length, length, 0);
        windows->base.conn.object.column->kernels->pool_row(&row, 1, self->partial + band * length,
                                                            self->rows + band * length);
    }
}

// Integers in the order of the floats, with a NaN above all.
static int64_t key_of(float value) {
    float magnitude = fabsf(value);
    uint32_t bits;
    memcpy(&bits, &magnitude, sizeof bits);
    return value < 0 ? -(int64_t)bits : bits;
}

static float value_of(int64_t key) {
    uint32_t bits = (uint32_t)(key < 0 ? -key : key);
    float magnitude;
    memcpy(&magnitude, &bits, sizeof bits);
    return key < 0 ? -magnitude : magnitude;
}

// Takes one band into the maxima of its batch element, which begin at `first`.
static void take_band(const hc_pooling *windows, int64_t band, int64_t first) {
    const hc_whole_window *self = &windows->whole;
    const hc_layer *pre = windows->base.conn.pre;
    hc_shape subdomain = pre->subdomain.shape;
    int64_t start = hc_index_at(pre, band_start(windows, band));
    int64_t stride = (int64_t)hc_extended_layer(pre).shape.nx * subdomain.nf;
    int64_t length = (int64_t)subdomain.nx * subdomain.nf;
    const float *values = self->partial + band * length;
    const int32_t *rows = self->rows + band * length;
    for (int64_t i = 0; i < length;) {
        for (int64_t at = first; at < first + subdomain.nf; at++, i++) {
            int64_t key = key_of(values[i]), index = start + rows[i] * stride + i;
            if (rows[i] != HC_NO_PLACE &&
                (key > self->own_keys[at] ||
                 (key == self->own_keys[at] && index > self->argmax[at]))) {
                self->own_keys[at] = key;
                self->argmax[at] = index;
            }
        }
    }
}

static void agree_on_maxima(const hc_whole_window *self, hc_comm slice, int64_t count) {
    memcpy(self->keys, self->own_keys, (size_t)count * sizeof *self->keys);
    hc_max_integers(slice, self->keys, count);
    for (int64_t i = 0; i < count; i++) {
        self->totals[i] = self->keys[i] == INT64_MIN ? 0 : value_of(self->keys[i]);
        if (self->own_keys[i] != self->keys[i])
            self->argmax[i] = HC_NO_INDEX;
    }
    hc_max_integers(slice, self->argmax, count);
}

void hc_whole_window_pool(hc_pooling *windows) {
    const hc_whole_window *self = &windows->whole;
    const hc_column *column = windows->base.conn.object.column;
    hc_shape subdomain = windows->base.conn.pre->subdomain.shape;
    int64_t bands = (int64_t)subdomain.nz * self->bands,
            count = (int64_t)subdomain.nb * subdomain.nf;
    if (windows->rule == HC_WINDOW_SUM) {
        sum_layer(windows, bands);
        return;
    }
    hc_parallel_for(column, subdomain.nb * bands, pool_bands, windows);
    for (int64_t i = 0; i < count; i++) {
        self->own_keys[i] = INT64_MIN;
        self->argmax[i] = HC_NO_INDEX;
    }
    for (int64_t band = 0; band < subdomain.nb * bands; band++)
        take_band(windows, band, band / bands * subdomain.nf);
    agree_on_maxima(self, column->grid.slice, count);
}
