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
                                const float *weights, const float *ahead, bool continues,
                                float *out) {
    vec sum[HC_BRICK_LENGTH][PANEL_VECTORS];
    UNROLLED for (int x = 0; x < HC_BRICK_LENGTH; x++) {
        UNROLLED for (int64_t v = 0; v < PANEL_VECTORS; v++) {
            sum[x][v] =
                continues ? vec_load(out + (v + (int64_t)x * PANEL_VECTORS) * LANES) : vec_all(0);
        }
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

// The products of one panel with some input features.
typedef struct {
    int features, run;
    int64_t bricks;
    const float *inputs, *weights;
    int64_t point_weights;
    float *products;
    bool continues; // earlier features have begun the sums
    // The inputs of the bricks that are likely to come next. Their rows are too many streams for
    // the hardware to foresee, so a part of each is fetched beside the products of its point.
    hc_field next[HC_MOST_BRICKS];
    int64_t next_first, next_end;
} panel_job;

KERNEL_INLINE void multiply_points(const panel_job *job, int64_t features, const int run,
                                   const bool continues) {
    const float *weights = job->weights;
    for (int64_t point = 0; point < BRICK_ROWS; point++, weights += job->point_weights) {
        int64_t row = point / SIDE * job->next->stride_z + point % SIDE * job->next->stride_y;
        for (int64_t b = 0; b < job->bricks; b++) {
            for (int64_t at = job->next_first; at < job->next_end; at += LINE_FLOATS)
                __builtin_prefetch(job->next[b].origin + row + at, 0, 2);
            multiply_row(job->inputs + point * POINT_INPUTS + b * ROW_INPUTS, features, run,
                         weights, weights + job->point_weights + b * features * LANES, continues,
                         job->products + point * POINT_OUTPUTS + b * ROW_PRODUCTS);
        }
    }
}

// CosmoFlow's four input features get code of their own.
static __attribute__((noinline)) void multiply_panel(const panel_job *job) {
    if (job->continues)
        multiply_points(job, job->features, LANES, true);
    else if (job->run == LANES)
        multiply_points(job, job->features, LANES, false);
    else if (job->run == 4)
        multiply_points(job, 4, 4, false);
    else
        multiply_points(job, job->features, job->run, false);
}

// Weights that are used once go from their transform to their products without leaving the cache.
static void multiply_by_runs(const hc_cube_convolution *job, int panel, panel_job part) {
    int inputs = job->window->post_features;
    float *weights = part.products + winograd_scratch(job->window) - RUN_WEIGHTS;
    part.weights = weights;
    part.point_weights = POINT_WEIGHTS;
    part.next_end = part.next_first;
    for (int first = 0; first < inputs; first += LANES, part.inputs += RUN_INPUTS) {
        transform_run(job->window, job->weights, panel, first, POINT_WEIGHTS, weights);
        part.features = hc_min(LANES, inputs - first);
        part.continues = first > 0;
        multiply_panel(&part);
    }
}

static void winograd(const hc_cube_convolution *job, hc_bricks bricks, hc_span panels,
                     float *scratch) {
    int64_t count = bricks.end - bricks.first;
    int inputs = job->window->post_features, outputs = job->window->pre_features;
    brick at[HC_MOST_BRICKS] = {0};
    for (int64_t b = 0; b < count; b++) {
        at[b] = b == 0 ? brick_at(job->size, bricks.first) : brick_after(job->size, at[b - 1]);
        transform_brick(at[b], job->pre, inputs, scratch + ALL_PRODUCTS + b * ROW_INPUTS);
    }
    panel_job all = {inputs,
                     hc_min(LANES, inputs),
                     count,
                     scratch + ALL_PRODUCTS,
                     .point_weights = point_weights(job->window),
                     .products = scratch,
                     .next_end = (int64_t)(TAPS - 1) * inputs};
    brick later = at[count - 1];
    for (int64_t b = 0; b < count; b++) {
        later = brick_after(job->size, later);
        all.next[b] = inputs_of(later, job->pre, inputs);
    }
    for (int panel = panels.first; panel < panels.end; panel++) {
        all.next_first = all.next_end;
        all.next_end += (int64_t)HC_BRICK_LENGTH * inputs / (panels.end - panels.first);
        all.weights = job->weights + all.point_weights * BRICK_ROWS * panel * job->are_transformed;
        if (job->are_transformed)
            multiply_panel(&all);
        else
            multiply_by_runs(job, panel, all);
        int first = panel * WINOGRAD_PANEL;
        for (int64_t b = 0; b < count; b++)
            for (int f = 0; f < hc_min(WINOGRAD_PANEL, outputs - first); f += LANES)
                finish_brick(job, at[b], first + f, scratch + b * ROW_PRODUCTS + f);
    }
}

#endif
