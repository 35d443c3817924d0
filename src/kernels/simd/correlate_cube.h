// The weights' gradient of a 3 x 3 x 3 kernel behind a pool of 2. One vector of a brick's input
// features is copied to where it fits the first cache, and each output feature's sums stay in
// registers while its 16 winners in the brick pick their windows from the copy.
//
// Where a whole row of the kernel fits in a vector, as in a network's first layer, the vector holds
// that row, and there is one tap along x.
#ifndef HC_KERNELS_SIMD_CORRELATE_CUBE_H
#define HC_KERNELS_SIMD_CORRELATE_CUBE_H

#include "kernels/simd/brick.h"

enum {
    BRICK_BLOCKS = HC_BRICK_SIDE * HC_BRICK_SIDE * HC_BRICK_LENGTH / 8,
    KERNEL_ROWS = TAPS * TAPS,
    TERM_FEATURES = 16,
    SUM_FEATURES = 64,
};

// For some features, the gradient of each pooling block of a brick, and where its window starts.
typedef struct {
    float value[BRICK_BLOCKS][TERM_FEATURES];
    int32_t offset[BRICK_BLOCKS][TERM_FEATURES]; // in bytes
    float total[TERM_FEATURES];
    int count;
} brick_terms;

KERNEL_INLINE void list_block(const float *restrict values, const uint8_t *restrict winners,
                              int corner, int features, brick_terms *restrict terms) {
    for (int f = 0; f < features; f++) {
        int place = winners[f];
        terms->value[terms->count][f] = values[f];
        terms->total[f] += values[f];
        terms->offset[terms->count][f] =
            (corner + (place >> 2) * SIDE * LENGTH + (place >> 1 & 1) * LENGTH + (place & 1)) *
            (int)sizeof(vec);
    }
    terms->count++;
}

KERNEL_INLINE void list_terms(const hc_pooled_gradient *gradient, brick at, int first, int features,
                              brick_terms *terms) {
    int64_t all = gradient->window->pre_features, x0 = at.corner.x / 2;
    terms->count = 0;
    memset(terms->total, 0, sizeof terms->total);
    for (int z = 0; z < at.size.z; z += 2) {
        for (int y = 0; y < at.size.y; y += 2) {
            int64_t z0 = (at.corner.z + z) / 2, y0 = (at.corner.y + y) / 2;
            const float *values = gradient->values.origin + z0 * gradient->values.stride_z +
                                  y0 * gradient->values.stride_y + x0 * all + first;
            const uint8_t *winners = gradient->winners + first +
                                     ((z0 * gradient->size.y + y0) * gradient->size.x + x0) * all;
            for (int x = 0; x < at.size.x; x += 2, values += all, winners += all) {
                // The next brick's, in a pattern that the hardware does not foresee.
                __builtin_prefetch(values + HC_BRICK_LENGTH / 2 * all, 0, 2);
                __builtin_prefetch(winners + HC_BRICK_LENGTH / 2 * all, 0, 2);
                list_block(values, winners, (z * SIDE + y) * LENGTH + x, features, terms);
            }
        }
    }
}

KERNEL_INLINE void sum_windows(const vec *inputs, const brick_terms *terms, int feature, vec *sums,
                               const int rows, const int taps) {
    vec sum[KERNEL_ROWS * TAPS];
    UNROLLED for (int i = 0; i < rows * taps; i++) sum[i] = sums[i];
    for (int block = 0; block < terms->count; block++) {
        const vec *window = (const vec *)((const char *)inputs + terms->offset[block][feature]);
        KEEP_IN_REGISTER(window);
        vec value = vec_all(terms->value[block][feature]);
        UNROLLED for (int i = 0; i < rows * taps; i++) {
            int row = i / taps;
            sum[i] = vec_fma(value, window[(row / TAPS * SIDE + row % TAPS) * LENGTH + i % taps],
                             sum[i]);
        }
    }
    UNROLLED for (int i = 0; i < rows * taps; i++) sums[i] = sum[i];
}

typedef struct {
    const hc_pooled_gradient *gradient;
    hc_field input;
    hc_point volume;
    hc_span features;
    int lanes;
    staged_brick staged;
    vec sums[SUM_FEATURES * KERNEL_ROWS * TAPS];
    float bias_sums[SUM_FEATURES];
} cube_sums;

// Asks for one row of the inputs that the next brick along x adds.
KERNEL_INLINE void prefetch_row(hc_field inputs, int64_t features, int row, const int taps) {
    const float *start = inputs.origin + row / SIDE * inputs.stride_z +
                         row % SIDE * inputs.stride_y + LENGTH * features;
    UNROLLED for (int x = 0; x < HC_BRICK_LENGTH; x += taps == 1 ? 4 : 1) {
        __builtin_prefetch(start + x * features, 0, 2);
    }
}

KERNEL_INLINE void correlate_brick(cube_sums *job, brick at, const int taps) {
    int64_t features = job->gradient->window->post_features;
    hc_field inputs = inputs_of(at, job->input, features);
    if (is_whole(at))
        stage_brick((brick){.size = {.z = HC_BRICK_SIDE, .y = HC_BRICK_SIDE, .x = HC_BRICK_LENGTH}},
                    inputs, features, HC_BRICK_LENGTH + taps - 1, &job->staged);
    else
        stage_brick(at, inputs, features, at.size.x + taps - 1, &job->staged);
    vec *sums = job->sums;
    const int rows = KERNEL_ROWS * taps < REGISTERS ? KERNEL_ROWS : TAPS;
    for (int first = job->features.first, row = 0; first < job->features.end;
         first += TERM_FEATURES) {
        int count = hc_min(TERM_FEATURES, job->features.end - first);
        brick_terms terms;
        if (count == TERM_FEATURES)
            list_terms(job->gradient, at, first, TERM_FEATURES, &terms);
        else
            list_terms(job->gradient, at, first, count, &terms);
        for (int f = 0; f < TERM_FEATURES; f++)
            job->bias_sums[first - job->features.first + f] += terms.total[f];
        for (int f = 0; f < count; f++) {
            if (row < BRICK_ROWS)
                prefetch_row(inputs, features, BRICK_ROWS - ++row, taps);
            for (int done = 0; done < KERNEL_ROWS; done += rows, sums += (int64_t)rows * taps)
                sum_windows(job->staged.rows[done / TAPS * SIDE], &terms, f, sums, rows, taps);
        }
    }
}

KERNEL_INLINE void correlate_bricks(cube_sums *job, hc_bricks bricks, float *out, const int taps) {
    int count = (job->features.end - job->features.first) * KERNEL_ROWS * taps;
    int64_t stride = (int64_t)job->gradient->window->post_features * (TAPS / taps);
    memset(job->sums, 0, (size_t)count * sizeof *job->sums);
    memset(job->bias_sums, 0, sizeof job->bias_sums);
    for (int64_t b = bricks.first; b < bricks.end; b++)
        correlate_brick(job, brick_at(job->volume, b), taps);
    out += stride * job->features.first * KERNEL_ROWS * taps;
    for (int i = 0; i < count; i++)
        vec_add_scaled(vec_all(job->gradient->scale), job->sums[i], out + i * stride, job->lanes);
}

static void correlate_cube(const hc_pooled_gradient *gradient, hc_field input, hc_bricks bricks,
                           int vector, hc_span features, float *sums, float *bias_sums) {
    int inputs = gradient->window->post_features, first = vector * LANES;
    bool is_narrow = TAPS * inputs <= LANES;
    cube_sums job;
    job.gradient = gradient;
    job.input = (hc_field){input.origin + first, input.stride_z, input.stride_y};
    job.volume = hc_unpooled_size(gradient);
    job.lanes = is_narrow ? TAPS * inputs : hc_min(LANES, inputs - first);
    for (; features.first < features.end; features.first += SUM_FEATURES) {
        job.features =
            (hc_span){features.first, hc_min(features.end, features.first + SUM_FEATURES)};
        if (is_narrow)
            correlate_bricks(&job, bricks, sums, 1);
        else
            correlate_bricks(&job, bricks, sums + first, TAPS);
        if (vector == 0 && bias_sums)
            array_add_scaled(job.features.end - features.first, vec_all(gradient->scale),
                             job.bias_sums, bias_sums + features.first);
    }
}

#endif
