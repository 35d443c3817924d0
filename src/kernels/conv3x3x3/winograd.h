// A 3 x 3 x 3 convolution, its bias and its max-pool by Winograd's F(4,3).
//
// Along z and y, a block's 36 rows of input become 36 transformed rows. Each is convolved along x
// with that row's weights, and the results give 16 rows of output, for a quarter of the products.
// The wide variant halves those again. A panel is one vector of output features.
#ifndef HC_KERNELS_CONV3X3X3_WINOGRAD_H
#define HC_KERNELS_CONV3X3X3_WINOGRAD_H

#include "kernels/conv3x3x3/winograd_narrow.h"
#include "kernels/conv3x3x3/winograd_output.h"
#include "kernels/conv3x3x3/winograd_wide.h"

typedef struct {
    void (*transform)(volume_block at, int index, hc_field input, int features, float *to);
    void (*multiply)(const panel_job *job);
    int64_t row_inputs;
} winograd_variant;

static winograd_variant variant_for(int features) {
    return features <= NARROW_FEATURES
               ? (winograd_variant){transform_narrow, multiply_narrow, NARROW_ROW}
               : (winograd_variant){transform_wide, multiply_wide, wide_row(features)};
}

static int64_t winograd_scratch(const hc_geometry *geometry) {
    return INPUTS_START + BLOCK_ROWS * variant_for(geometry->channels).row_inputs;
}

// Weights that are used once go from their transform to their products without leaving the cache.
static void multiply_by_runs(const hc_winograd_3d_job *job, int panel, panel_job part) {
    int inputs = job->geometry->channels;
    float *weights = part.scratch + ALL_PRODUCTS;
    part.weights = weights;
    part.row_weights = ROW_WEIGHTS;
    part.next_end = part.next_first;
    for (int first = 0; first < inputs; first += LANES, part.inputs += RUN_INPUTS) {
        transform_run(job->geometry, job->weights, panel, first, ROW_WEIGHTS, weights);
        part.features = hc_min(LANES, inputs - first);
        part.begins = first == 0;
        part.ends = first + LANES >= inputs;
        variant_for(inputs).multiply(&part);
    }
}

static void winograd(const hc_winograd_3d_job *job, hc_blocks blocks, hc_span panels,
                     float *scratch) {
    int count = (int)(blocks.end - blocks.first), inputs = job->geometry->channels;
    winograd_variant variant = variant_for(inputs);
    panel_job all = {inputs,
                     count,
                     scratch + INPUTS_START,
                     .row_inputs = variant.row_inputs,
                     .row_weights = row_weights(job->geometry),
                     .scratch = scratch,
                     .begins = true,
                     .ends = true,
                     .next_end = (int64_t)(TAPS - 1) * inputs};
    volume_block at[2 * HC_MOST_BLOCKS] = {block_at(job->size, blocks.first)};
    for (int b = 1; b < count + HC_MOST_BLOCKS; b++)
        at[b] = block_after(job->size, at[b - 1]);
    for (int b = 0; b < HC_MOST_BLOCKS; b++)
        all.next[b] = inputs_of(at[count + b], job->input, inputs);
    for (int b = 0; b < count; b++)
        variant.transform(at[b], b, job->input, inputs, scratch + INPUTS_START);
    for (int panel = panels.first; panel < panels.end; panel++) {
        // The panels share out the fetching of the pixels that a next block adds along x.
        all.next_first = all.next_end;
        all.next_end += (int64_t)HC_BLOCK_LENGTH * inputs / (panels.end - panels.first);
        if (job->are_transformed) {
            all.weights = job->weights + all.row_weights * BLOCK_ROWS * panel;
            variant.multiply(&all);
        } else {
            multiply_by_runs(job, panel, all);
        }
        for (int64_t b = 0; b < count; b++)
            finish_block(job, at[b], panel * LANES, scratch + b * BLOCK_PRODUCTS);
    }
}

#endif
