// The weights' gradient of a 3 x 3 x 3 kernel behind a pool of 2. One vector of a brick's input
// features is copied to where it fits the first cache, and each output feature's sums stay in
// registers while its 16 winners in the brick pick their windows from the copy.
//
// Where a whole row of the kernel fits in a vector, as in a network's first layer, the vector holds
// that row, and there is one tap along x.
#ifndef HC_KERNELS_SIMD_CUBE_CORRELATE_CUBE_H
#define HC_KERNELS_SIMD_CUBE_CORRELATE_CUBE_H

#include "kernels/simd/cube/brick.h"

enum {
    BRICK_BLOCKS = HC_BRICK_SIDE * HC_BRICK_SIDE * HC_BRICK_LENGTH / 8,
    KERNEL_ROWS = TAPS * TAPS,
    TERM_FEATURES = 16,
    SUM_FEATURES = 64,
};

typedef struct {
    vec rows[BRICK_ROWS][LENGTH];
} staged_brick;

// The pooling blocks of a brick, and for some features each one's gradient and window.
typedef struct {
    int count;
    const float *values[BRICK_BLOCKS];
    const uint8_t *winners[BRICK_BLOCKS];
    int corner[BRICK_BLOCKS];
    _Alignas(vec) float value[BRICK_BLOCKS + 1][TERM_FEATURES];
    int32_t offset[BRICK_BLOCKS + 1][TERM_FEATURES]; // in bytes
} brick_terms;

// Copies a vector from each of the first `count` pixels of the brick's rows.
static __attribute__((noinline)) void stage_brick(hc_point size, hc_field inputs, int64_t features,
                                                  int count, staged_brick *to) {
    for (int z = 0; z < size.z + TAPS - 1; z++) {
        for (int y = 0; y < size.y + TAPS - 1; y++) {
            const float *from = inputs.origin + z * inputs.stride_z + y * inputs.stride_y;
            UNROLLED for (int x = 0; x < LENGTH; x++, from += features) {
                if (x < count)
                    to->rows[z * SIDE + y][x] = vec_load(from);
            }
        }
    }
}

static __attribute__((noinline)) void list_blocks(const hc_pooled_gradient *gradient, brick at,
                                                  brick_terms *terms) {
    int64_t features = gradient->window->pre_features, x0 = at.corner.x / 2;
    int count = 0;
    for (int z = 0; z < at.size.z; z += 2) {
        for (int y = 0; y < at.size.y; y += 2) {
            int64_t z0 = (at.corner.z + z) / 2, y0 = (at.corner.y + y) / 2;
            const float *values = gradient->values.origin + z0 * gradient->values.stride_z +
                                  y0 * gradient->values.stride_y + x0 * features;
            const uint8_t *winners =
                gradient->winners +
                ((z0 * gradient->size.y + y0) * gradient->size.x + x0) * features;
            for (int x = 0; x < at.size.x; x += 2, values += features, winners += features) {
                terms->values[count] = values;
                terms->winners[count] = winners;
                terms->corner[count++] = (z * SIDE + y) * LENGTH + x;
            }
        }
    }
    terms->count = count;
}

// `ahead` leads to the next brick's, in a pattern that the hardware does not foresee.
KERNEL_INLINE void list_terms(brick_terms *terms, int first, int64_t ahead, float *bias_sums,
                              int features) {
    typedef float floats __attribute__((vector_size(TERM_FEATURES * sizeof(float))));
    typedef int32_t words __attribute__((vector_size(TERM_FEATURES * sizeof(int32_t))));
    floats total = {0};
    for (int block = 0; block < terms->count; block++) {
        const uint8_t *winners = terms->winners[block] + first;
        __builtin_prefetch(terms->values[block] + first + ahead, 0, 2);
        __builtin_prefetch(winners + ahead, 0, 2);
        floats value = {0};
        words place = {0};
        memcpy(&value, terms->values[block] + first, (size_t)features * sizeof(float));
        for (int f = 0; f < features; f++)
            place[f] = winners[f];
        words offset = (terms->corner[block] + (place & 1) + (place & 2) * (LENGTH / 2) +
                        (place & 4) * (SIDE * LENGTH / 4)) *
                       (int)sizeof(vec);
        memcpy(terms->value[block], &value, sizeof value);
        memcpy(terms->offset[block], &offset, sizeof offset);
        total += value;
    }
    for (int f = 0; f < TERM_FEATURES; f++)
        bias_sums[f] += total[f];
}

KERNEL_INLINE const vec *window_of(const vec *inputs, const brick_terms *terms, int block,
                                   int feature) {
    const vec *window = (const vec *)((const char *)inputs + terms->offset[block][feature]);
    KEEP_IN_REGISTER(window);
    return window;
}

// Each window is looked up a turn early. The CPU does not see far enough ahead to hide that itself.
KERNEL_INLINE void sum_windows(const vec *inputs, const brick_terms *terms, int feature, vec *sums,
                               const int rows, const int taps) {
    vec sum[KERNEL_ROWS * TAPS];
    UNROLLED for (int i = 0; i < rows * taps; i++) sum[i] = sums[i];
    const vec *next = window_of(inputs, terms, 0, feature);
    vec next_value = vec_all(terms->value[0][feature]);
    for (int block = 1; block <= terms->count; block++) {
        const vec *window = next;
        vec value = next_value;
        next = window_of(inputs, terms, block, feature);
        next_value = vec_all(terms->value[block][feature]);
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
    brick_terms terms;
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
    stage_brick(at.size, inputs, features, at.size.x + taps - 1, &job->staged);
    brick_terms *terms = &job->terms;
    list_blocks(job->gradient, at, terms);
    int64_t ahead = (int64_t)HC_BRICK_LENGTH / 2 * job->gradient->window->pre_features;
    vec *sums = job->sums;
    const int rows = KERNEL_ROWS * taps < REGISTERS ? KERNEL_ROWS : TAPS;
    for (int first = job->features.first, row = 0; first < job->features.end;
         first += TERM_FEATURES) {
        int count = hc_min(TERM_FEATURES, job->features.end - first);
        float *bias_sums = job->bias_sums + (first - job->features.first);
        if (count == TERM_FEATURES)
            list_terms(terms, first, ahead, bias_sums, TERM_FEATURES);
        else
            list_terms(terms, first, ahead, bias_sums, count);
        for (int f = 0; f < count; f++) {
            if (row < BRICK_ROWS)
                prefetch_row(inputs, features, BRICK_ROWS - ++row, taps);
            for (int done = 0; done < KERNEL_ROWS; done += rows, sums += (int64_t)rows * taps)
                sum_windows(job->staged.rows[done / TAPS * SIDE], terms, f, sums, rows, taps);
        }
    }
}

KERNEL_INLINE void correlate_bricks(cube_sums *job, hc_bricks bricks, float *out, const int taps) {
    int count = (job->features.end - job->features.first) * KERNEL_ROWS * taps;
    int64_t stride = (int64_t)job->gradient->window->post_features * (TAPS / taps);
    memset(job->sums, 0, (size_t)count * sizeof *job->sums);
    memset(job->bias_sums, 0, sizeof job->bias_sums);
    brick at = brick_at(job->volume, bricks.first);
    for (int64_t b = bricks.first; b < bricks.end; b++, at = brick_after(job->volume, at))
        correlate_brick(job, at, taps);
    out += stride * job->features.first * KERNEL_ROWS * taps;
    for (int i = 0; i < count; i++)
        vec_add_scaled(vec_all(job->gradient->scale), job->sums[i], out + i * stride, job->lanes);
}

static void correlate_cube(const hc_pooled_gradient *gradient, hc_field input, hc_bricks bricks,
                           int vector, hc_span features, float *sums, float *bias_sums) {
    int inputs = gradient->window->post_features, first = vector * LANES;
    bool is_narrow = TAPS * inputs <= LANES;
    cube_sums job;
    job.terms = (brick_terms){0};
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
