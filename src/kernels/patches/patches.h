// Delivery and learning where each pre neuron has a patch of its own. The weights are far larger
// than the caches, so both take each patch from memory once for the whole batch, and leave alone
// those of silent neurons.
#ifndef HC_KERNELS_PATCHES_PATCHES_H
#define HC_KERNELS_PATCHES_PATCHES_H

#include "kernels/simd/nonzero.h"

enum {
    PATCH_STREAMS = 8,   // patches that are read side by side; prefetchers follow no more
    PATCH_ELEMENTS = 32, // batch elements that are summed before a weight is written
    PATCH_VECTORS = 4,
    CACHED_WEIGHTS = 1 << 15, // that the batch elements take turns on
    CACHED_SUMS = 1 << 11,    // that the patches take turns on
};

typedef struct {
    int count;
    float scale[PATCH_ELEMENTS];
    const float *values[PATCH_ELEMENTS];
} patch_terms;

KERNEL_INLINE void add_patch_vectors(const patch_terms *terms, int64_t at, const int vectors,
                                     const int lanes, float *to) {
    vec sums[PATCH_VECTORS] = {0};
    for (int i = 0; i < terms->count; i++) {
        vec scale = vec_all(terms->scale[i]);
        const float *from = terms->values[i] + at;
        UNROLLED for (int v = 0; v < vectors; v++, from += LANES) sums[v] =
            vec_fma(scale, vec_load_some(from, lanes), sums[v]);
    }
    UNROLLED for (int v = 0; v < vectors; v++, to += LANES)
        vec_store_some(to, vec_load_some(to, lanes) + sums[v], lanes);
}

// Adds the sum of the terms, each times its scale, to some rows.
KERNEL_INLINE void add_patch_terms(const patch_terms *terms, int64_t from_stride, int rows,
                                   int length, float *to, int64_t to_stride) {
    for (int64_t from = 0; rows > 0; rows--, from += from_stride, to += to_stride) {
        int done = 0;
        for (; done + PATCH_VECTORS * LANES <= length; done += PATCH_VECTORS * LANES)
            add_patch_vectors(terms, from + done, PATCH_VECTORS, LANES, to + done);
        FOR_EACH_VECTOR(length - done,
                        add_patch_vectors(terms, from + done + at, 1, lanes, to + done + at));
    }
}

// The columns in which a pixel's patches meet the box.
typedef struct {
    int length, in_patch, in_post;
} patch_overlap;

KERNEL_INLINE patch_overlap overlap_at(const hc_patch_row *row, int x) {
    hc_axis axis = row->geometry->axis[HC_X];
    int64_t features = row->geometry->channels, head = hc_head(axis, x) * features;
    int64_t first = hc_max64(head, row->columns.first);
    int64_t end = hc_min64(head + axis.patch * features, row->columns.end);
    return (patch_overlap){(int)hc_max64(0, end - first), (int)(first - head - row->first_held),
                           (int)(first - row->columns.first)};
}

KERNEL_INLINE void spread_features(const hc_patch_row *row, int rows, int length, hc_span features,
                                   const float *pixel, const float *weights, float *post) {
    nonzero_list active;
    patch_terms terms;
    list_nonzero(pixel, features.first, features.end, &active);
    for (int first = 0; first < active.count; first += PATCH_STREAMS) {
        terms.count = hc_min(PATCH_STREAMS, active.count - first);
        for (int i = 0; i < terms.count; i++) {
            terms.scale[i] = pixel[active.feature[first + i]];
            terms.values[i] = weights + active.feature[first + i] * row->patch_size;
        }
        add_patch_terms(&terms, row->patch_stride_y, rows, length, post, row->post_stride_y);
    }
}

// `at_once` groups the sums, and so must not depend on the box.
KERNEL_INLINE void spread_pixel(const hc_patch_row *row, int at_once, int rows, int length,
                                const float *pixel, const float *weights, float *post) {
    for (int f = row->features.first; f < row->features.end; f += at_once)
        for (int b = 0; b < row->elements; b++)
            spread_features(row, rows, length, (hc_span){f, hc_min(f + at_once, row->features.end)},
                            pixel + b * row->pre_stride_b, weights, post + b * row->post_stride_b);
}

static void spread_patches(const hc_patch_row *row, const float *pre, const float *weights,
                           float *post) {
    int features = row->geometry->filters;
    int at_once =
        (int)hc_min64(NONZERO_CAPACITY, hc_max64(BITS_IN_A_WORD, CACHED_WEIGHTS / row->patch_size));
    int band = hc_max(1, (int)(CACHED_SUMS / row->patch_stride_y));
    for (int x = row->pixels.first; x < row->pixels.end;
         x++, pre += features, weights += features * row->patch_size) {
        patch_overlap overlap = overlap_at(row, x);
        for (int y = 0; overlap.length > 0 && y < row->rows; y += band)
            spread_pixel(row, at_once, hc_min(band, row->rows - y), overlap.length, pre,
                         weights + y * row->patch_stride_y + overlap.in_patch,
                         post + y * row->post_stride_y + overlap.in_post);
    }
}

KERNEL_INLINE void imprint_neuron(const hc_patch_row *row, int length, float rate, const float *pre,
                                  const float *post, float *patch) {
    patch_terms terms;
    for (int b = 0; b < row->elements;) {
        for (terms.count = 0; b < row->elements && terms.count < PATCH_ELEMENTS; b++) {
            terms.scale[terms.count] = rate * pre[b * row->pre_stride_b];
            terms.values[terms.count] = post + b * row->post_stride_b;
            terms.count += pre[b * row->pre_stride_b] != 0;
        }
        if (terms.count > 0)
            add_patch_terms(&terms, row->post_stride_y, row->rows, length, patch,
                            row->patch_stride_y);
    }
}

KERNEL_INLINE void imprint_pixel(const hc_patch_row *row, int length, float rate,
                                 const float *pixel, const float *post, float *weights) {
    for (int word = row->features.first; word < row->features.end; word += BITS_IN_A_WORD) {
        uint64_t bits = 0;
        for (int b = 0; b < row->elements; b++)
            bits |= nonzero_word(pixel + b * row->pre_stride_b + word,
                                 hc_min(BITS_IN_A_WORD, row->features.end - word));
        for (; bits; bits &= bits - 1) {
            int f = word + __builtin_ctzll(bits);
            imprint_neuron(row, length, rate, pixel + f, post, weights + f * row->patch_size);
        }
    }
}

static void imprint_patches(const hc_patch_row *row, float rate, const float *pre,
                            const float *post, float *weights) {
    int features = row->geometry->filters;
    for (int x = row->pixels.first; x < row->pixels.end;
         x++, pre += features, weights += features * row->patch_size) {
        patch_overlap overlap = overlap_at(row, x);
        if (overlap.length > 0)
            imprint_pixel(row, overlap.length, rate, pre, post + overlap.in_post,
                          weights + overlap.in_patch);
    }
}

#endif
