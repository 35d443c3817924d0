// A 3 x 3 x 3 convolution, its bias and its max-pool by Winograd's F(4,3).
//
// Along z and y, a brick's 36 rows of input become 36 transformed rows. Each is convolved along x
// with that row's weights, and the results give 16 rows of output, for a quarter of the products.
// The wide form halves those again. A panel is one vector of output features.
#ifndef HC_KERNELS_SIMD_CUBE_WINOGRAD_H
#define HC_KERNELS_SIMD_CUBE_WINOGRAD_H

#include "kernels/simd/cube/winograd_narrow.h"
#include "kernels/simd/cube/winograd_output.h"
#include "kernels/simd/cube/winograd_wide.h"

typedef struct {
    void (*transform)(brick at, int index, hc_field pre, int features, float *to);
    void (*multiply)(const panel_job *job);
    int64_t row_inputs;
} winograd_form;

static winograd_form form_for(int features) {
    return features <= NARROW_FEATURES
               ? (winograd_form){transform_narrow, multiply_narrow, NARROW_ROW}
               : (winograd_form){transform_wide, multiply_wide, wide_row(features)};
}

static int64_t winograd_scratch(const hc_geometry *window) {
    return INPUTS_START + BRICK_ROWS * form_for(window->post_features).row_inputs;
}

// Weights that are used once go from their transform to their products without leaving the cache.
static void multiply_by_runs(const hc_cube_convolution *job, int panel, panel_job part) {
    int inputs = job->window->post_features;
    float *weights = part.scratch + ALL_PRODUCTS;
    part.weights = weights;
    part.row_weights = ROW_WEIGHTS;
    part.next_end = part.next_first;
    for (int first = 0; first < inputs; first += LANES, part.inputs += RUN_INPUTS) {
        transform_run(job->window, job->weights, panel, first, ROW_WEIGHTS, weights);
        part.features = hc_min(LANES, inputs - first);
        part.begins = first == 0;
        part.ends = first + LANES >= inputs;
        form_for(inputs).multiply(&part);
    }
}

static void winograd(const hc_cube_convolution *job, hc_bricks bricks, hc_span panels,
                     float *scratch) {
    int count = (int)(bricks.end - bricks.first), inputs = job->window->post_features;
    winograd_form form = form_for(inputs);
    panel_job all = {inputs,
                     count,
                     scratch + INPUTS_START,
                     .row_inputs = form.row_inputs,
                     .row_weights = row_weights(job->window),
                     .scratch = scratch,
                     .begins = true,
                     .ends = true,
                     .next_end = (int64_t)(TAPS - 1) * inputs};
    brick at[2 * HC_MOST_BRICKS] = {brick_at(job->size, bricks.first)};
    for (int b = 1; b < count + HC_MOST_BRICKS; b++)
        at[b] = brick_after(job->size, at[b - 1]);
    for (int b = 0; b < HC_MOST_BRICKS; b++)
        all.next[b] = inputs_of(at[count + b], job->pre, inputs);
    for (int b = 0; b < count; b++)
        form.transform(at[b], b, job->pre, inputs, scratch + INPUTS_START);
    for (int panel = panels.first; panel < panels.end; panel++) {
        // The panels share out the fetching of the pixels that a next brick adds along x.
        all.next_first = all.next_end;
        all.next_end += (int64_t)HC_BRICK_LENGTH * inputs / (panels.end - panels.first);
        if (job->are_transformed) {
            all.weights = job->weights + all.row_weights * BRICK_ROWS * panel;
            form.multiply(&all);
        } else {
            multiply_by_runs(job, panel, all);
        }
        for (int64_t b = 0; b < count; b++)
            finish_brick(job, at[b], panel * LANES, scratch + b * BRICK_PRODUCTS);
    }
}

#endif
