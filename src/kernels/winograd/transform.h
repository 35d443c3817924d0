// Applies a scheme's matrices to lines of vectors. The matrices are constants, so their zeros and
// ones cost nothing. Opposite points have the same row but for signs, and share their sums.
#ifndef HC_KERNELS_WINOGRAD_TRANSFORM_H
#define HC_KERNELS_WINOGRAD_TRANSFORM_H

#include "kernels/simd/vector.h"
#include "kernels/winograd/schemes.h"

// Adds a term to a sum that may not have begun. Returns whether it now has.
KERNEL_INLINE bool add_multiple(vec *sum, bool has_begun, const float factor, vec term) {
    if (factor == 0)
        return has_begun;
    if (!has_begun)
        *sum = factor * term;
    else if (factor == 1 || factor == -1)
        *sum += factor * term;
    else
        *sum = vec_fma(vec_all(factor), term, *sum);
    return true;
}

KERNEL_INLINE void to_points(const scheme_matrix matrix, const int pairs, const int points,
                             const int count, const vec *from, float *to, int64_t stride) {
    UNROLLED for (int p = 0; p < points; p++) {
        bool is_paired = p > 0 && p <= 2 * pairs, has_even = false, has_odd = false;
        if (is_paired && p % 2 == 0)
            continue;
        vec even = vec_all(0), odd = even;
        UNROLLED for (int i = count - 1; i >= 0; i--) {
            if (is_paired && matrix[p][i] != matrix[p + 1][i])
                has_odd = add_multiple(&odd, has_odd, matrix[p][i], from[i]);
            else
                has_even = add_multiple(&even, has_even, matrix[p][i], from[i]);
        }
        if (is_paired) {
            vec_store(to + (p + 1) * stride, even - odd);
            even += odd;
        }
        vec_store(to + p * stride, even);
    }
}

KERNEL_INLINE void from_points(const scheme_matrix matrix, const int pairs, const int points,
                               const int count, const vec *from, float *to, int64_t stride) {
    UNROLLED for (int i = 0; i < count; i++) {
        vec sum = vec_all(0);
        bool has_begun = false;
        UNROLLED for (int p = points - 1; p >= 0; p--) {
            if (p == 0 || p > 2 * pairs)
                has_begun = add_multiple(&sum, has_begun, matrix[p][i], from[p]);
            else if (p % 2 == 1)
                has_begun = add_multiple(&sum, has_begun, matrix[p][i],
                                         matrix[p][i] == matrix[p + 1][i] ? from[p] + from[p + 1]
                                                                          : from[p] - from[p + 1]);
        }
        vec_store(to + i * stride, sum);
    }
}

KERNEL_INLINE void transform_lines(const hc_lines *lines, const scheme_matrix matrix,
                                   const int pairs, const int points, const int count,
                                   const bool returns) {
    const hc_lines job = *lines;
    const int loaded = returns ? points : count;
    for (int64_t outer = 0; outer < job.outer; outer++) {
        const float *run = job.from + outer * job.from_strides.outer;
        float *run_to = job.to + outer * job.to_strides.outer;
        for (int left = job.inner; left > 0; left--) {
            const float *from = run, *end = run + job.length;
            for (float *to = run_to; from < end; from += LANES, to += LANES) {
                vec line[MOST_POINTS];
                KEEP_IN_REGISTER(from);
                KEEP_IN_REGISTER(to);
                UNROLLED for (int i = 0; i < loaded; i++) {
                    line[i] = vec_load(from + i * job.from_strides.along);
                }
                if (returns)
                    from_points(matrix, pairs, points, count, line, to, job.to_strides.along);
                else
                    to_points(matrix, pairs, points, count, line, to, job.to_strides.along);
            }
            run += job.from_strides.inner;
            run_to += job.to_strides.inner;
        }
    }
}

#define DEFINE_TRANSFORM(name, scheme, matrix, points, count, returns)                             \
    static void scheme##_##name(const hc_lines *lines) {                                           \
        transform_lines(lines, (scheme).matrix, (scheme).pairs, points, count, returns);           \
    }
#define DEFINE_TRANSFORMS(scheme, tap_count, input_count, points, output_count, ...)               \
    DEFINE_TRANSFORM(from_inputs, scheme, inputs, points, input_count, false)                      \
    DEFINE_TRANSFORM(from_taps, scheme, taps, points, tap_count, false)                            \
    DEFINE_TRANSFORM(from_outputs, scheme, outputs, points, output_count, false)                   \
    DEFINE_TRANSFORM(to_outputs, scheme, outputs, points, output_count, true)                      \
    DEFINE_TRANSFORM(to_taps, scheme, taps, points, tap_count, true)
FOR_EACH_SCHEME(DEFINE_TRANSFORMS)

#define SCHEME_ENTRY(scheme, ...)                                                                  \
    {{__VA_ARGS__},                                                                                \
     {scheme##_from_inputs, scheme##_from_taps, scheme##_from_outputs, scheme##_to_outputs,        \
      scheme##_to_taps}},

#endif
