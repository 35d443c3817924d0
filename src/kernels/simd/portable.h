// Any CPU: the compiler's generic vectors of 4 floats, which become whatever the target has.
#ifndef HC_KERNELS_SIMD_PORTABLE_H
#define HC_KERNELS_SIMD_PORTABLE_H

#define KERNEL_TABLE hc_kernels_portable
#define KERNEL_SET_NAME "portable"

enum { LANES = 4, REGISTERS = 16, GATHER_PIXELS = 4, GATHER_VECTORS = 2, SCATTER_VECTORS = 12 };

typedef float vec __attribute__((vector_size(16)));
typedef double wide __attribute__((vector_size(16)));
typedef int32_t vec_mask __attribute__((vector_size(16)));

KERNEL_INLINE vec vec_all(float value) {
    return (vec){value, value, value, value};
}

KERNEL_INLINE vec vec_fma(vec a, vec b, vec c) {
    return a * b + c;
}

KERNEL_INLINE vec vec_load_tail(const float *from, int count) {
    return (vec){from[0], count > 1 ? from[1] : 0, count > 2 ? from[2] : 0, 0};
}

KERNEL_INLINE void vec_store_tail(float *to, vec v, int count) {
    to[0] = v[0];
    if (count > 1)
        to[1] = v[1];
    if (count > 2)
        to[2] = v[2];
}

KERNEL_INLINE vec vec_select_below(vec a, vec b, vec below, vec otherwise) {
    vec_mask is_below = a < b;
    return (vec)((is_below & (vec_mask)below) | (~is_below & (vec_mask)otherwise));
}

KERNEL_INLINE uint32_t vec_nonzero_bits(vec v) {
    vec_mask bits = (v != vec_all(0)) & (vec_mask){1, 2, 4, 8};
    return (uint32_t)(bits[0] | bits[1] | bits[2] | bits[3]);
}

KERNEL_INLINE void vec_interleave(vec a, vec b, vec *low, vec *high) {
    *low = (vec){a[0], b[0], a[1], b[1]};
    *high = (vec){a[2], b[2], a[3], b[3]};
}

KERNEL_INLINE wide wide_load(const float *from) {
    return (wide){from[0], from[1]};
}

#endif
