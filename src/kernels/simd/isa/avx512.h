// AVX-512F: 32 registers of 16 floats.
#ifndef HC_KERNELS_SIMD_ISA_AVX512_H
#define HC_KERNELS_SIMD_ISA_AVX512_H

#include <immintrin.h>

enum { LANES = 16, REGISTERS = 32 };

typedef __m512 vec;
typedef __m512d wide;

KERNEL_INLINE __mmask16 first_lanes(int count) {
    return (__mmask16)((1U << count) - 1);
}

KERNEL_INLINE vec vec_all(float value) {
    return _mm512_set1_ps(value);
}

KERNEL_INLINE vec vec_fma(vec a, vec b, vec c) {
    return _mm512_fmadd_ps(a, b, c);
}

KERNEL_INLINE vec vec_load_tail(const float *from, int count) {
    return _mm512_maskz_loadu_ps(first_lanes(count), from);
}

KERNEL_INLINE void vec_store_tail(float *to, vec v, int count) {
    _mm512_mask_storeu_ps(to, first_lanes(count), v);
}

KERNEL_INLINE vec vec_select_below(vec a, vec b, vec below, vec otherwise) {
    return _mm512_mask_blend_ps(_mm512_cmp_ps_mask(a, b, _CMP_LT_OQ), otherwise, below);
}

KERNEL_INLINE vec vec_max(vec a, vec b) {
    return _mm512_max_ps(a, b);
}

KERNEL_INLINE uint32_t vec_nonzero_bits(vec v) {
    return _mm512_cmp_ps_mask(v, _mm512_setzero_ps(), _CMP_NEQ_UQ);
}

KERNEL_INLINE void vec_interleave(vec a, vec b, vec *low, vec *high) {
    __m512i first = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    *low = _mm512_permutex2var_ps(a, first, b);
    *high = _mm512_permutex2var_ps(a, _mm512_add_epi32(first, _mm512_set1_epi32(8)), b);
}

KERNEL_INLINE wide wide_load(const float *from) {
    return _mm512_cvtps_pd(_mm256_loadu_ps(from));
}

#endif
