// SVE: 32 registers, of the width that -msve-vector-bits gives. The code runs on no other width.
#ifndef HC_KERNELS_SIMD_ISA_SVE_H
#define HC_KERNELS_SIMD_ISA_SVE_H

#include <arm_sve.h>

enum { LANES = __ARM_FEATURE_SVE_BITS / 32, REGISTERS = 32 };

// The compiler's own vectors, which have C's operators and convert to and from SVE's types.
typedef float vec __attribute__((vector_size(LANES * sizeof(float))));
typedef double wide __attribute__((vector_size(LANES * sizeof(float))));

KERNEL_INLINE vec vec_all(float value) {
    return svdup_n_f32(value);
}

KERNEL_INLINE vec vec_fma(vec a, vec b, vec c) {
    return svmla_f32_x(svptrue_b32(), c, a, b);
}

KERNEL_INLINE vec vec_load_tail(const float *from, int count) {
    return svld1_f32(svwhilelt_b32_s32(0, count), from);
}

KERNEL_INLINE void vec_store_tail(float *to, vec v, int count) {
    svst1_f32(svwhilelt_b32_s32(0, count), to, v);
}

KERNEL_INLINE vec vec_select_below(vec a, vec b, vec below, vec otherwise) {
    return svsel_f32(svcmplt_f32(svptrue_b32(), a, b), below, otherwise);
}

KERNEL_INLINE vec vec_max(vec a, vec b) {
    return svmax_f32_x(svptrue_b32(), a, b);
}

KERNEL_INLINE uint32_t vec_nonzero_bits(vec v) {
    svuint32_t bits = svlsl_u32_x(svptrue_b32(), svdup_n_u32(1), svindex_u32(0, 1));
    return svorv_u32(svcmpne_n_f32(svptrue_b32(), v, 0), bits);
}

KERNEL_INLINE void vec_interleave(vec a, vec b, vec *low, vec *high) {
    *low = svzip1_f32(a, b);
    *high = svzip2_f32(a, b);
}

// The conversion reads every other float, so each is loaded into a lane of 64 bits.
KERNEL_INLINE wide wide_load(const float *from) {
    svuint64_t spread = svld1uw_u64(svptrue_b64(), (const uint32_t *)from);
    return svcvt_f64_f32_x(svptrue_b64(), svreinterpret_f32_u64(spread));
}

#endif
