// AVX2 with FMA: 16 registers of 8 floats.
#ifndef HC_KERNELS_SIMD_ISA_AVX2_H
#define HC_KERNELS_SIMD_ISA_AVX2_H

#include <immintrin.h>

enum { LANES = 8, REGISTERS = 16 };

typedef __m256 vec;
typedef __m256d wide;

KERNEL_INLINE __m256i first_lanes(int count) {
    return _mm256_cmpgt_epi32(_mm256_set1_epi32(count), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

KERNEL_INLINE vec vec_all(float value) {
    return _mm256_set1_ps(value);
}

KERNEL_INLINE vec vec_fma(vec a, vec b, vec c) {
    return _mm256_fmadd_ps(a, b, c);
}

KERNEL_INLINE vec vec_load_tail(const float *from, int count) {
    return _mm256_maskload_ps(from, first_lanes(count));
}

KERNEL_INLINE void vec_store_tail(float *to, vec v, int count) {
    _mm256_maskstore_ps(to, first_lanes(count), v);
}

KERNEL_INLINE vec vec_select_below(vec a, vec b, vec below, vec otherwise) {
    return _mm256_blendv_ps(otherwise, below, _mm256_cmp_ps(a, b, _CMP_LT_OQ));
}

KERNEL_INLINE vec vec_max(vec a, vec b) {
    return _mm256_max_ps(a, b);
}

KERNEL_INLINE uint32_t vec_nonzero_bits(vec v) {
    return (uint32_t)_mm256_movemask_ps(_mm256_cmp_ps(v, _mm256_setzero_ps(), _CMP_NEQ_UQ));
}

KERNEL_INLINE void vec_interleave(vec a, vec b, vec *low, vec *high) {
    vec first = _mm256_unpacklo_ps(a, b), second = _mm256_unpackhi_ps(a, b);
    *low = _mm256_permute2f128_ps(first, second, 0x20);
    *high = _mm256_permute2f128_ps(first, second, 0x31);
}

KERNEL_INLINE wide wide_load(const float *from) {
    return _mm256_cvtps_pd(_mm_loadu_ps(from));
}

#endif
