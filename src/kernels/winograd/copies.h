// The ways into and out of Winograd's scratch that are no transforms.
#ifndef HC_KERNELS_WINOGRAD_COPIES_H
#define HC_KERNELS_WINOGRAD_COPIES_H

#include "kernels/simd/vector.h"
#include "kernels/winograd/interface.h"

// A maximum may drop a NaN, but the sum does not.
KERNEL_INLINE vec largest_in_window(const float *from, hc_line_strides strides, vec *top_place) {
    vec top = vec_load(from), sum = top;
    *top_place = vec_all(0);
    UNROLLED for (int place = 1; place < 8; place++) {
        vec value = vec_load(from + place / 4 * strides.outer + place / 2 % 2 * strides.along +
                             place % 2 * strides.inner);
        *top_place = vec_select_below(top, value, vec_all((float)place), *top_place);
        top = vec_max(top, value);
        sum += value;
    }
    return vec_fma(sum, vec_all(0), top);
}

// One vector of each run of one pass of the outer loop.
KERNEL_INLINE void store_vectors(const hc_results *job, int64_t outer, int64_t at, int lanes,
                                 const int pool) {
    const hc_line_strides strides = job->runs.from_strides;
    const int64_t to_step = job->runs.to_strides.inner, argmax_step = job->argmax_strides.inner;
    const float *from = job->runs.from + outer * pool * strides.outer + at;
    float *to = job->runs.to + outer * job->runs.to_strides.outer + at;
    uint8_t *argmax = job->argmax ? job->argmax + outer * job->argmax_strides.outer + at : NULL;
    const vec bias = job->bias ? vec_load_some(job->bias + at, lanes) : vec_all(0);
    const vec scale = vec_all(job->scale);
    const bool adds = job->adds;
    for (int left = job->runs.inner; left > 0;
         left--, from += pool * strides.inner, to += to_step) {
        vec place, value = pool > 1 ? largest_in_window(from, strides, &place) : vec_load(from);
        __builtin_prefetch(to + job->runs.to_strides.along, 1);
        value = scale * (value + bias);
        if (adds)
            value += vec_load_some(to, lanes);
        vec_store_some(to, value, lanes);
        if (pool > 1 && argmax) {
            __builtin_prefetch(argmax + job->argmax_strides.along, 1);
            vec_store_bytes(argmax, place, lanes);
            argmax += argmax_step;
        }
    }
}

static void store_results(const hc_results *job) {
    for (int outer = 0; outer < job->runs.outer; outer++)
        FOR_EACH_VECTOR(job->runs.length, store_vectors(job, outer, at, lanes, 1));
}

static void store_maxima(const hc_results *job) {
    for (int outer = 0; outer < job->runs.outer; outer++)
        FOR_EACH_VECTOR(job->runs.length, store_vectors(job, outer, at, lanes, 2));
}

KERNEL_INLINE void transpose_square(const float *from, int64_t from_stride, int count, float *to,
                                    int64_t to_stride) {
    vec rows[LANES], mixed[LANES];
    UNROLLED for (int i = 0; i < LANES; i++) {
        rows[i] = i < count ? vec_load(from + i * from_stride) : vec_all(0);
    }
    UNROLLED for (int round = 1; round < LANES; round *= 2) {
        UNROLLED for (int i = 0; i < LANES; i += 2) {
            vec_interleave(rows[i / 2], rows[(i + LANES) / 2], &mixed[i], &mixed[i + 1]);
        }
        UNROLLED for (int i = 0; i < LANES; i++) rows[i] = mixed[i];
    }
    UNROLLED for (int i = 0; i < LANES; i++) vec_store(to + i * to_stride, rows[i]);
}

// The rows are too many streams for the hardware to foresee.
static void transpose_matrices(const hc_lines *matrices) {
    const hc_lines job = *matrices;
    for (int row = 0; row < job.inner; row += LANES) {
        for (int64_t outer = 0; outer < job.outer; outer++) {
            const float *from =
                job.from + outer * job.from_strides.outer + row * job.from_strides.inner;
            float *to = job.to + outer * job.to_strides.outer + row;
            for (int64_t at = 0; at < job.length; at += LANES) {
                UNROLLED for (int i = 0; i < LANES; i++) {
                    __builtin_prefetch(from + at + i * job.from_strides.inner +
                                       3 * job.from_strides.outer);
                }
                transpose_square(from + at, job.from_strides.inner, job.inner - row,
                                 to + at * job.to_strides.inner, job.to_strides.inner);
            }
        }
    }
}

#endif
