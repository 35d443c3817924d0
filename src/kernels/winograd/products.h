// The products of small matrices, one for each point. A block of the result stays in registers.
#ifndef HC_KERNELS_WINOGRAD_PRODUCTS_H
#define HC_KERNELS_WINOGRAD_PRODUCTS_H

#include "kernels/simd/vector.h"
#include "kernels/winograd/interface.h"

enum { POINT_ROWS = 6, POINT_VECTORS = REGISTERS / 8 };

#define FOR_EACH_PRODUCT                                                                           \
    UNROLLED for (int64_t r = 0; r < rows; r++) UNROLLED for (int64_t v = 0; v < vectors; v++)

typedef struct {
    int64_t a_row, a_depth, b_depth;
    int depth;
    bool adds;
} product_strides;

KERNEL_INLINE void point_block(product_strides job, const float *a, const float *b, float *c,
                               const int rows, const int vectors) {
    vec sum[POINT_ROWS][POINT_VECTORS + 1];
    FOR_EACH_PRODUCT sum[r][v] = vec_all(0);
    if (job.adds) {
        FOR_EACH_PRODUCT sum[r][v] = vec_load(c + (r * vectors + v) * LANES);
    }
    const float *end = b + job.depth * job.b_depth;
    do {
        KEEP_IN_REGISTER(a);
        KEEP_IN_REGISTER(b);
        FOR_EACH_PRODUCT {
            sum[r][v] = vec_fma(vec_all(a[r * job.a_row]), vec_load(b + v * LANES), sum[r][v]);
        }
        a += job.a_depth;
        b += job.b_depth;
    } while (b != end);
    FOR_EACH_PRODUCT vec_store(c + (r * vectors + v) * LANES, sum[r][v]);
}

// Blocks have `rows` rows or one fewer, since a last block of one or two would wait for its sums.
KERNEL_INLINE void point_blocks(const hc_products *products, int blocks, const int rows,
                                const int vectors, const bool transposes_a) {
    const hc_products job = *products;
    const int64_t width = (int64_t)vectors * LANES;
    const product_strides strides = {transposes_a ? 1 : job.a.row_stride,
                                     transposes_a ? job.a.row_stride : 1,
                                     transposes_a ? job.b.row_stride : width, job.depth, job.adds};
    int larger = job.rows - blocks * (rows - 1);
    for (int64_t point = 0; point < job.points; point++) {
        const float *a = job.a.values + point * job.a.point_stride;
        const float *b = job.b.values + point * job.b.point_stride;
        float *c = job.c.values + point * job.c.point_stride;
        const float *smaller = c + larger * width * rows, *end = c + job.rows * width;
        for (; c < smaller; a += rows * strides.a_row, c += rows * width)
            point_block(strides, a, b, c, rows, vectors);
        for (; rows > 2 && c < end; a += (rows - 1) * strides.a_row, c += (rows - 1) * width)
            point_block(strides, a, b, c, rows - 1, vectors);
    }
}

KERNEL_INLINE void choose_rows(const hc_products *job, const int vectors, const bool transposes_a) {
    const int fitting = (REGISTERS - 1 - vectors) / vectors;
    const int most = fitting < POINT_ROWS ? fitting : POINT_ROWS;
    int blocks = hc_ceil_div(job->rows, most), rows = hc_ceil_div(job->rows, blocks);
    UNROLLED for (int known = 1; known <= most; known++) {
        if (rows == known)
            point_blocks(job, blocks, known, vectors, transposes_a);
    }
}

KERNEL_INLINE void choose_vectors(const hc_products *job, const bool transposes_a) {
    UNROLLED for (int vectors = 1; vectors <= POINT_VECTORS + 1; vectors++) {
        if (job->c.row_stride == (int64_t)vectors * LANES)
            choose_rows(job, vectors, transposes_a);
    }
}

static void multiply_points(const hc_products *job) {
    choose_vectors(job, false);
}

static void correlate_points(const hc_products *job) {
    choose_vectors(job, true);
}

// Pixels are the innermost loop, so that no product waits for the one before it.
KERNEL_INLINE void convolve_pixels(const float *a, const vec *weights, float *c, int64_t width,
                                   const int64_t channels) {
    vec sum[HC_DIRECT_PIXELS];
    UNROLLED for (int64_t f = 0; f < channels; f++) {
        UNROLLED for (int64_t tap = 0; tap < HC_DIRECT_TAPS; tap++) {
            UNROLLED for (int64_t x = 0; x < HC_DIRECT_PIXELS; x++) {
                vec value = vec_all(a[(x + tap) * channels + f]);
                if (f == 0 && tap == 0)
                    sum[x] = value * *weights;
                else
                    sum[x] = vec_fma(value, weights[tap * channels + f], sum[x]);
            }
        }
    }
    UNROLLED for (int x = 0; x < HC_DIRECT_PIXELS; x++, c += width) vec_store(c, sum[x]);
}

KERNEL_INLINE void convolve_rows(const hc_products *products, const int64_t channels) {
    const hc_products job = *products;
    const int64_t width = job.c.row_stride;
    for (int64_t point = 0; point < job.points; point++) {
        for (int64_t at = 0; at < width; at += LANES) {
            vec weights[HC_DIRECT_TAPS * HC_MOST_DIRECT_CHANNELS];
            UNROLLED for (int64_t i = 0; i < HC_DIRECT_TAPS * channels; i++) {
                weights[i] = vec_load(job.b.values + point * job.b.point_stride + i * width + at);
            }
            const float *a = job.a.values + point * job.a.point_stride;
            float *c = job.c.values + point * job.c.point_stride + at;
            for (int64_t x = 0; x < job.rows; x += HC_DIRECT_PIXELS)
                convolve_pixels(a + x * channels, weights, c + x * width, width, channels);
        }
    }
}

static void convolve_points(const hc_products *job) {
    UNROLLED for (int channels = 1; channels <= HC_MOST_DIRECT_CHANNELS; channels++) {
        if (job->a.row_stride == channels)
            convolve_rows(job, channels);
    }
}

#endif
