// The weights' gradient behind a max-pool.
#ifndef HC_KERNELS_CONV_LAYER_ARGMAX_CORRELATE_H
#define HC_KERNELS_CONV_LAYER_ARGMAX_CORRELATE_H

#include "kernels/conv_layer/argmax.h"
#include "kernels/conv_layer/max_pool.h"

enum { SUM_ROWS = 3, SUM_VECTORS = GATHER_VECTORS + 2, LONGEST_LIST = 64, FEATURES_AT_ONCE = 32 };

// The sum over a list of value * (the rectangle of floats at an offset).
typedef struct {
    int count;
    int64_t offset[LONGEST_LIST];
    float value[LONGEST_LIST];
} term_list;

typedef struct {
    const float *from;
    float *to;
    int64_t from_stride, to_stride;
    int rows;
    int64_t length;
} rectangle_sum;

KERNEL_INLINE void sum_block(const term_list *terms, const rectangle_sum *job, int row,
                             int64_t start, const int rows, const int vectors) {
    vec sum[SUM_ROWS][SUM_VECTORS];
    UNROLLED for (int r = 0; r < rows; r++) {
        UNROLLED for (int v = 0; v < vectors; v++) sum[r][v] = vec_all(0);
    }
    const float *first = job->from + row * job->from_stride + start;
    for (int i = 0; i < terms->count; i++) {
        vec value = vec_all(terms->value[i]);
        UNROLLED for (int r = 0; r < rows; r++) {
            const float *from = first + terms->offset[i] + r * job->from_stride;
            UNROLLED for (int v = 0; v < vectors; v++, from += LANES) {
                sum[r][v] = vec_fma(value, vec_load(from), sum[r][v]);
            }
        }
    }
    int last_lanes = (int)hc_min64(LANES, job->length - start - (int64_t)(vectors - 1) * LANES);
    UNROLLED for (int r = 0; r < rows; r++) {
        float *to = job->to + (row + r) * job->to_stride + start;
        UNROLLED for (int v = 0; v < vectors; v++, to += LANES) {
            int lanes = v == vectors - 1 ? last_lanes : LANES;
            vec_store_some(to, sum[r][v] + vec_load_some(to, lanes), lanes);
        }
    }
}

KERNEL_INLINE void sum_rows(const term_list *terms, const rectangle_sum *job, int row,
                            const int rows) {
    for (int64_t start = 0; start < job->length; start += (int64_t)SUM_VECTORS * LANES) {
        int needed = (int)hc_min64(SUM_VECTORS, (job->length - start + LANES - 1) / LANES);
        UNROLLED for (int vectors = SUM_VECTORS; vectors >= 1; vectors--) {
            if (needed == vectors)
                sum_block(terms, job, row, start, rows, vectors);
        }
    }
}

static void add_terms(const term_list *terms, const rectangle_sum *job) {
    int row = 0;
    for (; row + SUM_ROWS <= job->rows; row += SUM_ROWS)
        sum_rows(terms, job, row, SUM_ROWS);
    for (; row < job->rows; row++)
        sum_rows(terms, job, row, 1);
}

// One pooled pixel: its gradients, its argmax, and where the patch of its first place starts.
typedef struct {
    const float *values;
    const uint8_t *argmax;
    int64_t corner;
} pooled_pixel;

static void correlate_pixels(const hc_pooled_gradient *gradient, const int64_t *place_offsets,
                             const pooled_pixel *pixels, int count, hc_field input,
                             hc_span features, float *sums) {
    hc_shape patch = hc_patch_shape(gradient->geometry);
    int64_t run = (int64_t)patch.nx * patch.nf;
    rectangle_sum job = {
        .from_stride = input.stride_y, .to_stride = run, .rows = patch.ny, .length = run};
    term_list terms[FEATURES_AT_ONCE];
    for (int first = features.first; first < features.end; first += FEATURES_AT_ONCE) {
        int group = hc_min(FEATURES_AT_ONCE, features.end - first);
        for (int i = 0; i < count; i++) {
            const pooled_pixel pixel = pixels[i];
            for (int f = 0; f < group; f++) {
                terms[f].offset[i] = pixel.corner + place_offsets[pixel.argmax[first + f]];
                terms[f].value[i] = gradient->scale * pixel.values[first + f];
            }
        }
        for (int z = 0; z < patch.nz; z++) {
            job.from = input.origin + z * input.stride_z;
            for (int f = 0; f < group; f++) {
                terms[f].count = count;
                job.to = sums + run * patch.ny * ((first + f - features.first) * patch.nz + z);
                add_terms(&terms[f], &job);
            }
        }
    }
}

// As many pixels as keep a slice of their windows in the first cache. Wide inputs never fit, and
// then a long list at least pays for loading and storing the sums.
static int list_length(int64_t input_features) {
    return input_features <= 8 ? 32 : input_features <= 32 ? 16 : LONGEST_LIST;
}

// One output feature's patch stays in registers along a stretch of pooled pixels.
static void argmax_correlate(const hc_pooled_gradient *gradient, hc_field input, hc_span features,
                             float *sums, bool overwrites) {
    if (overwrites)
        hc_fill(sums,
                (features.end - features.first) *
                    hc_element_size(hc_patch_shape(gradient->geometry)),
                0);
    const hc_axis *axis = gradient->geometry->axis;
    hc_point pool = gradient->pool;
    hc_field steps = {NULL, input.stride_z * axis[HC_Z].stretch,
                      input.stride_y * axis[HC_Y].stretch};
    int64_t step_x = (int64_t)gradient->geometry->channels * axis[HC_X].stretch;
    int64_t place_offsets[HC_MOST_POOL_PLACES];
    list_places(pool, steps, step_x, place_offsets);
    pooled_pixel pixels[LONGEST_LIST];
    int count = 0;
    for (hc_point at = {.z = 0}; at.z < gradient->size.z; at.z++) {
        for (at.y = 0; at.y < gradient->size.y; at.y++) {
            for (at.x = 0; at.x < gradient->size.x; at.x++) {
                pixels[count++] =
                    (pooled_pixel){gradient_at(gradient, at), argmax_at(gradient, at),
                                   steps.stride_z * pool.z * at.z + steps.stride_y * pool.y * at.y +
                                       step_x * pool.x * at.x};
                if (count == list_length(gradient->geometry->channels)) {
                    correlate_pixels(gradient, place_offsets, pixels, count, input, features, sums);
                    count = 0;
                }
            }
        }
    }
    if (count > 0)
        correlate_pixels(gradient, place_offsets, pixels, count, input, features, sums);
}

#endif
