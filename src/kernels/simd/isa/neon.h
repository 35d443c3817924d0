// NEON, which every 64-bit Arm CPU has: 32 registers of 4 floats.
#ifndef HC_KERNELS_SIMD_ISA_NEON_H
#define HC_KERNELS_SIMD_ISA_NEON_H

#include <arm_neon.h>

enum { LANES = 4, REGISTERS = 32 };

typedef float32x4_t vec;
typedef float64x2_t wide;

KERNEL_INLINE vec vec_all(float value) {
    return vdupq_n_f32(value);
}

KERNEL_INLINE vec vec_fma(vec a, vec b, vec c) {
    return vfmaq_f32(c, a, b);
}

KERNEL_INLINE vec vec_load_tail(const float *from, int count) {
    return (vec){from[0], count > 1 ? from[1] : 0, count > 2 ? from[2] : 0, 0};
}

KERNEL_INLINE void vec_store_tail(float *to, vec v, int count) {
    if (count > 1)
        vst1_f32(to, vget_low_f32(v));
    if (count != 2)
        to[count - 1] = count == 1 ? v[0] : v[2];
}

KERNEL_INLINE vec vec_select_below(vec a, vec b, vec below, vec otherwise) {
    return vbslq_f32(vcltq_f32(a, b), below, otherwise);
}

KERNEL_INLINE vec vec_max(vec a, vec b) {
    return vmaxq_f32(a, b);
}

KERNEL_INLINE uint32_t vec_nonzero_bits(vec v) {
    return vaddvq_u32(vbicq_u32((uint32x4_t){1, 2, 4, 8}, vceqzq_f32(v)));
}

KERNEL_INLINE void vec_interleave(vec a, vec b, vec *low, vec *high) {
    *low = vzip1q_f32(a, b);
    *high = vzip2q_f32(a, b);
}

KERNEL_INLINE wide wide_load(const float *from) {
    return vcvt_f64_f32(vld1_f32(from));
}

#endif
