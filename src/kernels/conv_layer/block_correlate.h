// The weights' gradient of a 3 x 3 x 3 kernel behind a pool of 2. One vector of a block's input
// features is copied to where it fits the first cache, and each output feature's sums stay in
// registers while its 16 maxima in the block pick their patches from the copy.
//
// Where a vector holds several pixels, as in a network's first layer, there are fewer taps along x:
// one for a whole row of the kernel, or one for two pixels and one for the third.
#ifndef HC_KERNELS_CONV_LAYER_BLOCK_CORRELATE_H
#define HC_KERNELS_CONV_LAYER_BLOCK_CORRELATE_H

#include "kernels/conv_layer/argmax.h"

// A block has 2 x 2 x 4 pooling windows, and reads 6 x 6 x 10 inputs.
enum {
    WINDOWS_ACROSS = 2,
    WINDOWS_ALONG = 4,
    POOL_WINDOWS = WINDOWS_ACROSS * WINDOWS_ACROSS * WINDOWS_ALONG,
    TAPS = 3,
    SIDE = 2 * WINDOWS_ACROSS + TAPS - 1,
    LENGTH = 2 * WINDOWS_ALONG + TAPS - 1,
    BLOCK_ROWS = SIDE * SIDE,
    KERNEL_ROWS = TAPS * TAPS,
    SUM_FEATURES = 64,
};

typedef struct {
    vec rows[BLOCK_ROWS][LENGTH];
} staged_block;

// The pooling windows of a block, and for some features each one's gradient and patch.
typedef struct {
    int count;
    const float *values[POOL_WINDOWS];
    const uint8_t *argmax[POOL_WINDOWS];
    int corner[POOL_WINDOWS];
    _Alignas(vec) float value[POOL_WINDOWS + 1][LANES];
    int32_t offset[POOL_WINDOWS + 1][LANES]; // in bytes
} block_terms;

// Copies a vector from each of the first `count` pixels of the block's rows.
static __attribute__((noinline)) void stage_block(hc_point size, hc_field inputs, int64_t features,
                                                  int count, staged_block *to) {
    for (int z = 0; z < 2 * size.z + TAPS - 1; z++) {
        for (int y = 0; y < 2 * size.y + TAPS - 1; y++) {
            const float *from = inputs.origin + z * inputs.stride_z + y * inputs.stride_y;
            UNROLLED for (int x = 0; x < LENGTH; x++, from += features) {
                if (x < count)
                    to->rows[z * SIDE + y][x] = vec_load(from);
            }
        }
    }
}

static __attribute__((noinline)) void list_pool_windows(const hc_pooled_gradient *gradient,
                                                        hc_point corner, hc_point size,
                                                        block_terms *terms) {
    int count = 0;
    for (int z = 0; z < size.z; z++) {
        for (int y = 0; y < size.y; y++) {
            for (int x = 0; x < size.x; x++) {
                hc_point at = {.z = corner.z + z, .y = corner.y + y, .x = corner.x + x};
                terms->values[count] = gradient_at(gradient, at);
                terms->argmax[count] = argmax_at(gradient, at);
                terms->corner[count++] = 2 * ((z * SIDE + y) * LENGTH + x);
            }
        }
    }
    terms->count = count;
}

// `ahead` leads to the next block's, in a pattern that the hardware does not foresee.
KERNEL_INLINE void list_terms(block_terms *terms, int first, int64_t ahead) {
    for (int pooled = 0, count = terms->count; pooled < count; pooled++) {
        const float *values = terms->values[pooled] + first;
        const uint8_t *argmax = terms->argmax[pooled] + first;
        __builtin_prefetch(values + ahead, 0, 2);
        __builtin_prefetch(argmax + ahead, 0, 2);
        vec_words place = vec_load_bytes(argmax);
        vec_words offset = (terms->corner[pooled] + (place & 1) + (place & 2) * (LENGTH / 2) +
                            (place & 4) * (SIDE * LENGTH / 4)) *
                           (int)sizeof(vec);
        vec_store(terms->value[pooled], vec_load(values));
        memcpy(terms->offset[pooled], &offset, sizeof offset);
    }
}

KERNEL_INLINE const vec *patch_of(const vec *inputs, const block_terms *terms, int pooled,
                                  int feature) {
    const vec *patch = (const vec *)((const char *)inputs + terms->offset[pooled][feature]);
    KEEP_IN_REGISTER(patch);
    return patch;
}

// Each patch is looked up a turn early. The CPU does not see far enough ahead to hide that itself.
KERNEL_INLINE void sum_patches(const vec *inputs, const block_terms *terms, int feature, vec *sums,
                               const int first, const int end, const int taps) {
    vec sum[KERNEL_ROWS * TAPS];
    UNROLLED for (int i = first; i < end; i++) sum[i] = sums[i];
    const vec *next = patch_of(inputs, terms, 0, feature);
    vec next_value = vec_all(terms->value[0][feature]);
    for (int pooled = 1; pooled <= terms->count; pooled++) {
        const vec *patch = next;
        vec value = next_value;
        next = patch_of(inputs, terms, pooled, feature);
        next_value = vec_all(terms->value[pooled][feature]);
        UNROLLED for (int i = first; i < end; i++) {
            int row = i / taps, x = i % taps * (taps == 2 ? 2 : 1);
            sum[i] = vec_fma(value, patch[(row / TAPS * SIDE + row % TAPS) * LENGTH + x], sum[i]);
        }
    }
    UNROLLED for (int i = first; i < end; i++) sums[i] = sum[i];
}

typedef struct {
    const hc_pooled_gradient *gradient;
    hc_field input;
    hc_span features;
    int lanes;
    bool overwrites;
    block_terms terms;
    staged_block staged;
    vec sums[SUM_FEATURES * KERNEL_ROWS * TAPS];
} block_correlation;

// Asks for one row of the inputs that the next block along x adds.
KERNEL_INLINE void prefetch_row(hc_field inputs, int64_t features, int row, const int taps) {
    const float *start = inputs.origin + row / SIDE * inputs.stride_z +
                         row % SIDE * inputs.stride_y + LENGTH * features;
    UNROLLED for (int x = 0; x < 2 * WINDOWS_ALONG; x += taps < TAPS ? 2 : 1) {
        __builtin_prefetch(start + x * features, 0, 2);
    }
}

KERNEL_INLINE void correlate_block(block_correlation *job, hc_point corner, const int taps) {
    int64_t features = job->gradient->geometry->channels;
    hc_point left = hc_point_minus(job->gradient->size, corner);
    hc_point size = {.z = hc_min(WINDOWS_ACROSS, left.z),
                     .y = hc_min(WINDOWS_ACROSS, left.y),
                     .x = hc_min(WINDOWS_ALONG, left.x)};
    hc_field inputs = job->input;
    inputs.origin = pixel_of(inputs, features,
                             (hc_point){.z = 2 * corner.z, .y = 2 * corner.y, .x = 2 * corner.x});
    stage_block(size, inputs, features, 2 * size.x + (taps > 1 ? 2 : 0), &job->staged);
    block_terms *terms = &job->terms;
    list_pool_windows(job->gradient, corner, size, terms);
    int64_t ahead = (int64_t)WINDOWS_ALONG * job->gradient->geometry->filters;
    vec *sums = job->sums;
    const int count = KERNEL_ROWS * taps, half = count + 2 <= REGISTERS ? count : (count + 1) / 2;
    for (int first = job->features.first, row = 0; first < job->features.end; first += LANES) {
        list_terms(terms, first, ahead);
        for (int f = 0; f < hc_min(LANES, job->features.end - first); f++, sums += count) {
            if (row < BLOCK_ROWS)
                prefetch_row(inputs, features, BLOCK_ROWS - ++row, taps);
            sum_patches(job->staged.rows[0], terms, f, sums, 0, half, taps);
            if (half < count)
                sum_patches(job->staged.rows[0], terms, f, sums, half, count, taps);
        }
    }
}

KERNEL_INLINE void correlate_blocks(block_correlation *job, float *out, const int taps) {
    int count = (job->features.end - job->features.first) * KERNEL_ROWS * taps;
    int64_t channels = job->gradient->geometry->channels;
    memset(job->sums, 0, (size_t)count * sizeof *job->sums);
    hc_point size = job->gradient->size;
    for (hc_point at = {.z = 0}; at.z < size.z; at.z += WINDOWS_ACROSS)
        for (at.y = 0; at.y < size.y; at.y += WINDOWS_ACROSS)
            for (at.x = 0; at.x < size.x; at.x += WINDOWS_ALONG)
                correlate_block(job, at, taps);
    for (int i = 0; i < count; i++) {
        int pixels = taps == 1 ? TAPS : taps == 2 ? 2 - i % 2 : 1, lanes = pixels * job->lanes;
        vec before = job->overwrites ? vec_all(0) : vec_load_some(out, lanes);
        vec_store_some(out, vec_fma(vec_all(job->gradient->scale), job->sums[i], before), lanes);
        out += pixels * channels;
    }
}

static void block_correlate(const hc_pooled_gradient *gradient, hc_field input, int vector,
                            hc_span features, float *sums, bool overwrites) {
    int inputs = gradient->geometry->channels, first = vector * LANES;
    block_correlation job;
    job.terms = (block_terms){0};
    job.gradient = gradient;
    job.overwrites = overwrites;
    job.input = (hc_field){input.origin + first, input.stride_z, input.stride_y};
    job.lanes = hc_min(LANES, inputs - first);
    for (; features.first < features.end; features.first += SUM_FEATURES) {
        job.features =
            (hc_span){features.first, hc_min(features.end, features.first + SUM_FEATURES)};
        if (TAPS * inputs <= LANES)
            correlate_blocks(&job, sums, 1);
        else if (2 * inputs <= LANES)
            correlate_blocks(&job, sums, 2);
        else
            correlate_blocks(&job, sums + first, TAPS);
        sums += (int64_t)(job.features.end - features.first) * KERNEL_ROWS * TAPS * inputs;
    }
}

#endif
