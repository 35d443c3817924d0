// A 3 x 3 x 3 convolution and its 2 x 2 x 2 max-pool by Winograd's F(2,3) along z and y.
//
// Four slices by four rows of input become 16 transformed rows. Each is convolved along x with its
// own transformed weights, and the 16 results give two slices by two rows of output, which is one
// row of pooling blocks. That takes 2.25 times fewer products, and since x is left alone, every
// transform is arithmetic on whole rows, with full vectors however few features there are.
#ifndef HC_KERNELS_SIMD_WINOGRAD_H
#define HC_KERNELS_SIMD_WINOGRAD_H

#include "kernels/simd/gather.h"
#include "kernels/simd/pool.h"

enum { SIDE = 4, POINTS = SIDE * SIDE, TAPS = 3 };
// Pixels that are multiplied by one point's weights while those are in the first cache.
enum { STRETCH = 12 * GATHER_PIXELS };

// Each transforms one line of a SIDE x SIDE square in place.
KERNEL_INLINE void transform_input_line(vec *v, const int64_t step) {
    vec a = v[0], b = v[step], c = v[2 * step], d = v[3 * step];
    v[0] = a - c;
    v[step] = b + c;
    v[2 * step] = c - b;
    v[3 * step] = b - d;
}

KERNEL_INLINE void transform_weight_line(vec *v, const int64_t step) {
    vec ends = v[0] + v[2 * step], middle = v[step];
    v[3 * step] = v[2 * step];
    v[step] = vec_all(0.5F) * (ends + middle);
    v[2 * step] = vec_all(0.5F) * (ends - middle);
}

KERNEL_INLINE void transform_output_line(vec *v, const int64_t step) {
    v[0] = v[0] + v[step] + v[2 * step];
    v[step] = v[step] - v[2 * step] - v[3 * step];
}

static void winograd_weights(const hc_geometry *window, int panel, const float *packed,
                             float *transformed) {
    int first = panel * PANEL_WIDTH;
    int64_t run = (int64_t)TAPS * window->post_features;
    int64_t size =
        run * hc_ceil_div(hc_min(PANEL_WIDTH, window->pre_features - first), LANES) * LANES;
    packed += first * run * TAPS * TAPS;
    transformed += first * run * POINTS;
    for (int64_t at = 0; at < size; at += LANES) {
        vec v[POINTS];
        UNROLLED for (int64_t z = 0; z < TAPS; z++) {
            UNROLLED for (int y = 0; y < TAPS; y++) v[z * SIDE + y] =
                vec_load(packed + (z * TAPS + y) * size + at);
            transform_weight_line(v + z * SIDE, 1);
        }
        UNROLLED for (int y = 0; y < SIDE; y++) transform_weight_line(v + y, SIDE);
        UNROLLED for (int point = 0; point < POINTS; point++)
            vec_store(transformed + point * size + at, v[point]);
    }
}

KERNEL_INLINE void transform_input(hc_field from, float *to, int64_t point_stride, int lanes) {
    vec v[POINTS];
    UNROLLED for (int64_t z = 0; z < SIDE; z++) {
        UNROLLED for (int y = 0; y < SIDE; y++) {
            v[z * SIDE + y] =
                vec_load_some(from.origin + z * from.stride_z + y * from.stride_y, lanes);
        }
        transform_input_line(v + z * SIDE, 1);
    }
    UNROLLED for (int y = 0; y < SIDE; y++) transform_input_line(v + y, SIDE);
    UNROLLED for (int point = 0; point < POINTS; point++)
        vec_store_some(to + point * point_stride, v[point], lanes);
}

// The transformed rows lie end to end, each with a pixel of halo at both ends, and are convolved as
// one line. The two outputs that straddle each joint are computed, and never used.
typedef struct {
    const float *inputs, *weights;
    int64_t input_stride, input_features;
    float *products;
    int features;
    int64_t first, count; // pixels of the line
} winograd_job;

KERNEL_INLINE void multiply_block(const float *inputs, int64_t features, const float *weights,
                                  float *out, const int pixels, const int vectors) {
    vec sum[GATHER_PIXELS][GATHER_VECTORS];
    UNROLLED for (int p = 0; p < pixels; p++) {
        UNROLLED for (int v = 0; v < vectors; v++) sum[p][v] = vec_all(0);
    }
    for (const float *end = inputs + TAPS * features; inputs < end; inputs++) {
        vec weight[GATHER_VECTORS];
        UNROLLED for (int v = 0; v < vectors; v++, weights += LANES) weight[v] = vec_load(weights);
        UNROLLED for (int p = 0; p < pixels; p++) {
            vec input = vec_all(inputs[p * features]);
            UNROLLED for (int v = 0; v < vectors; v++) sum[p][v] =
                vec_fma(input, weight[v], sum[p][v]);
        }
    }
    UNROLLED for (int p = 0; p < pixels; p++) {
        UNROLLED for (int v = 0; v < vectors; v++, out += LANES) vec_store(out, sum[p][v]);
    }
}

// The odd vector keeps the points of one pixel out of each other's cache sets.
KERNEL_INLINE int64_t product_stride(const winograd_job *job) {
    return (job->count * hc_ceil_div(job->features, LANES) + 1) * LANES;
}

KERNEL_INLINE void multiply_points(const winograd_job *job, const int vectors) {
    int64_t features = job->input_features, width = (int64_t)vectors * LANES;
    for (int point = 0; point < POINTS; point++) {
        const float *weights = job->weights + point * features * TAPS * width;
        const float *inputs = job->inputs + point * job->input_stride + job->first * features;
        float *out = job->products + point * product_stride(job);
        int64_t p = 0;
        for (; p + GATHER_PIXELS <= job->count; p += GATHER_PIXELS)
            multiply_block(inputs + p * features, features, weights, out + p * width, GATHER_PIXELS,
                           vectors);
        if (job->count - p >= 4) {
            multiply_block(inputs + p * features, features, weights, out + p * width, 4, vectors);
            p += 4;
        }
        if (p < job->count)
            multiply_block(inputs + p * features, features, weights, out + p * width, 2, vectors);
    }
}

static __attribute__((noinline)) void multiply_panel(const winograd_job *job) {
    UNROLLED for (int vectors = GATHER_VECTORS; vectors >= 1; vectors--) {
        if (hc_ceil_div(job->features, LANES) == vectors)
            multiply_points(job, vectors);
    }
}

// Two neighbouring pixels of the line are one pooling block.
KERNEL_INLINE void pool_block(const float *products, int64_t point_stride, int64_t width,
                              float *best, float *places, int lanes) {
    vec top = vec_all(0), top_place = vec_all(0);
    UNROLLED for (int x = 0; x < 2; x++) {
        vec v[POINTS];
        UNROLLED for (int64_t z = 0; z < SIDE; z++) {
            UNROLLED for (int y = 0; y < SIDE; y++) {
                v[z * SIDE + y] = vec_load(products + (z * SIDE + y) * point_stride + x * width);
            }
            transform_output_line(v + z * SIDE, 1);
        }
        UNROLLED for (int y = 0; y < 2; y++) transform_output_line(v + y, SIDE);
        top = x == 0 ? v[0] : top;
        UNROLLED for (int i = 0; i < 4; i++)
            take_larger(v[i / 2 * SIDE + i % 2], 2 * i + x, &top, &top_place);
    }
    vec_store_some(best, top, lanes);
    vec_store_some(places, top_place, lanes);
}

static void pool_products(const winograd_job *job, int nx, int64_t all_features, float *best,
                          float *places) {
    int64_t width = (int64_t)hc_ceil_div(job->features, LANES) * LANES,
            stride = product_stride(job);
    int64_t row = job->first / 2 / (nx + 1), x = job->first / 2 % (nx + 1);
    for (int64_t p = 0; p < job->count; p += 2) {
        if (x == nx) {
            x = 0;
            row++;
            continue;
        }
        int64_t out = (row * nx + x++) * all_features;
        FOR_EACH_VECTOR(job->features, pool_block(job->products + p * width + at, stride, width,
                                                  best + out + at, places + out + at, lanes));
    }
}

static int64_t input_stride_for(const hc_geometry *window, int rows, int nx) {
    int64_t size = (int64_t)rows * (2 * nx + 2) * window->post_features;
    return ((size + LANES - 1) / LANES | 1) * LANES;
}

static int64_t winograd_scratch(const hc_geometry *window, int rows, int nx) {
    return POINTS * (input_stride_for(window, rows, nx) + (int64_t)STRETCH * PANEL_WIDTH + LANES);
}

static void winograd_pooled(const hc_geometry *window, const float *transformed, hc_field pre,
                            hc_rows best, float *places, float *scratch) {
    int64_t features = window->post_features, length = 2 * (int64_t)best.nx + 2;
    winograd_job job = {scratch, .input_stride = input_stride_for(window, best.count, best.nx),
                        .input_features = features};
    job.products = scratch + POINTS * job.input_stride;
    for (int y = 0; y < best.count; y++) {
        const float *row = pre.origin + (2 * best.z - 1) * pre.stride_z +
                           (2 * (best.y + y) - 1) * pre.stride_y - features;
        FOR_EACH_VECTOR(length * features,
                        transform_input((hc_field){row + at, pre.stride_z, pre.stride_y},
                                        scratch + y * length * features + at, job.input_stride,
                                        lanes));
    }
    int64_t pixels = best.count * length - 2;
    for (int first = 0; first < window->pre_features; first += PANEL_WIDTH) {
        job.weights = transformed + first * features * TAPS * POINTS;
        job.features = hc_min(PANEL_WIDTH, window->pre_features - first);
        for (job.first = 0; job.first < pixels; job.first += STRETCH) {
            job.count = hc_min64(STRETCH, pixels - job.first);
            multiply_panel(&job);
            pool_products(&job, best.nx, window->pre_features, best.values + first, places + first);
        }
    }
}

#endif
