// A 3 x 3 x 3 convolution, its bias and its max-pool by Winograd's F(4,3) along z and y.
//
// A brick's 36 rows of input become 36 transformed rows, its points. Each is convolved along x with
// that point's weights, and the results give 16 rows of output, for a quarter of the products.
// Since x is left alone, even an input with few features is transformed in full vectors.
#ifndef HC_KERNELS_SIMD_CUBE_WINOGRAD_H
#define HC_KERNELS_SIMD_CUBE_WINOGRAD_H

#include "kernels/simd/cube/winograd_input.h"
#include "kernels/simd/cube/winograd_output.h"

// Each input is loaded once for the three taps that use it.
KERNEL_INLINE void multiply_feature(const float *input, int64_t run, const float *weights,
                                    vec sum[HC_BRICK_LENGTH][PANEL_VECTORS]) {
    vec weight[TAPS][PANEL_VECTORS];
    UNROLLED for (int tap = 0; tap < TAPS; tap++) {
        UNROLLED for (int v = 0; v < PANEL_VECTORS; v++, weights += LANES) {
            weight[tap][v] = vec_load(weights);
        }
    }
    UNROLLED for (int x = 0; x < LENGTH; x++) {
        vec value = vec_all(input[x * run]);
        UNROLLED for (int tap = 0; tap < TAPS; tap++) {
            if (x - tap < 0 || x - tap >= HC_BRICK_LENGTH)
                continue;
            UNROLLED for (int v = 0; v < PANEL_VECTORS; v++) {
                sum[x - tap][v] = vec_fma(value, weight[tap][v], sum[x - tap][v]);
            }
        }
    }
}

// The next point's weights are fetched a little at a time, from `ahead` on.
KERNEL_INLINE void multiply_row(const float *row, int64_t features, const int run,
                                const float *weights, const float *ahead, float *out) {
    vec sum[HC_BRICK_LENGTH][PANEL_VECTORS];
    UNROLLED for (int x = 0; x < HC_BRICK_LENGTH; x++) {
        UNROLLED for (int v = 0; v < PANEL_VECTORS; v++) sum[x][v] = vec_all(0);
    }
    for (; features > 0; features -= LANES, row += RUN_INPUTS) {
        for (const float *input = row, *end = row + hc_min64(LANES, features); input < end;
             input++, weights += (int64_t)TAPS * WINOGRAD_PANEL, ahead += LANES) {
            __builtin_prefetch(ahead, 0, 2);
            multiply_feature(input, run, weights, sum);
        }
    }
    UNROLLED for (int x = 0; x < HC_BRICK_LENGTH; x++) {
        UNROLLED for (int v = 0; v < PANEL_VECTORS; v++, out += LANES) vec_store(out, sum[x][v]);
    }
}

// The inputs of the bricks that are likely to come next. Their rows are too many streams for the
// hardware to foresee, so each is fetched beside the products of its point.
typedef struct {
    hc_field inputs[HC_MOST_BRICKS];
    int64_t first, end; // the floats of each row
} next_bricks;

KERNEL_INLINE void multiply_points(int64_t features, const int run, int64_t bricks,
                                   const float *weights, const next_bricks *next, float *scratch) {
    int64_t size = features * TAPS * WINOGRAD_PANEL;
    for (int64_t point = 0; point < BRICK_ROWS; point++, weights += size) {
        int64_t row = point / SIDE * next->inputs->stride_z + point % SIDE * next->inputs->stride_y;
        for (int64_t b = 0; b < bricks; b++) {
            for (int64_t at = next->first; at < next->end; at += LINE_FLOATS)
                __builtin_prefetch(next->inputs[b].origin + row + at, 0, 2);
            multiply_row(scratch + ALL_PRODUCTS + point * POINT_INPUTS + b * ROW_INPUTS, features,
                         run, weights, weights + size + b * features * LANES,
                         scratch + point * POINT_OUTPUTS + b * ROW_PRODUCTS);
        }
    }
}

// CosmoFlow's four input features get code of their own.
static __attribute__((noinline)) void multiply_panel(int features, int64_t bricks,
                                                     const float *weights, const next_bricks *next,
                                                     float *scratch) {
    if (features == 4)
        multiply_points(4, 4, bricks, weights, next, scratch);
    else if (features >= LANES)
        multiply_points(features, LANES, bricks, weights, next, scratch);
    else
        multiply_points(features, features, bricks, weights, next, scratch);
}

static void winograd(const hc_cube_convolution *job, hc_bricks bricks, hc_span panels,
                     float *scratch) {
    int64_t count = bricks.end - bricks.first;
    int inputs = job->window->post_features, outputs = job->window->pre_features;
    brick at[HC_MOST_BRICKS];
    for (int64_t b = 0; b < count; b++) {
        at[b] = b == 0 ? brick_at(job->size, bricks.first) : brick_after(job->size, at[b - 1]);
        transform_brick(at[b], job->pre, inputs, scratch + ALL_PRODUCTS + b * ROW_INPUTS);
    }
    next_bricks next;
    brick later = at[count - 1];
    for (int64_t b = 0; b < count; b++) {
        later = brick_after(job->size, later);
        next.inputs[b] = inputs_of(later, job->pre, inputs);
    }
    next.end = (int64_t)(TAPS - 1) * inputs;
    for (int panel = panels.first; panel < panels.end; panel++) {
        next.first = next.end;
        next.end += (int64_t)HC_BRICK_LENGTH * inputs / (panels.end - panels.first);
        multiply_panel(inputs, count,
                       job->transformed + point_weights(job->window) * BRICK_ROWS * panel, &next,
                       scratch);
        int first = panel * WINOGRAD_PANEL;
        for (int64_t b = 0; b < count; b++)
            for (int f = 0; f < hc_min(WINOGRAD_PANEL, outputs - first); f += LANES)
                finish_brick(job, at[b], first + f, scratch + b * ROW_PRODUCTS + f);
    }
}

#endif
