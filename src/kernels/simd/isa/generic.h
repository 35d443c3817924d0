// Any CPU: the compiler's generic vectors, which become whatever the target has. With 16 lanes they
// let a CPU without AVX-512 test that set's blocking.
#ifndef HC_KERNELS_SIMD_ISA_GENERIC_H
#define HC_KERNELS_SIMD_ISA_GENERIC_H

enum { LANES = HC_GENERIC_LANES, REGISTERS = LANES == 16 ? 32 : 16 };

typedef float vec __attribute__((vector_size(LANES * sizeof(float))));
typedef double wide __attribute__((vector_size(LANES * sizeof(float))));
typedef int32_t vec_mask __attribute__((vector_size(LANES * sizeof(float))));

#define FOR_EACH_LANE UNROLLED for (int lane = 0; lane < LANES; lane++)

KERNEL_INLINE vec vec_all(float value) {
    return value - (vec){0};
}

KERNEL_INLINE vec vec_fma(vec a, vec b, vec c) {
    return a * b + c;
}

// These two are calls, which keeps the kernels short.
static __attribute__((noinline)) vec vec_load_tail(const float *from, int count) {
    vec v = {0};
    FOR_EACH_LANE v[lane] = lane < count ? from[lane] : 0;
    return v;
}

static __attribute__((noinline)) void vec_store_tail(float *to, vec v, int count) {
    FOR_EACH_LANE {
        if (lane < count)
            to[lane] = v[lane];
    }
}

KERNEL_INLINE vec vec_select_below(vec a, vec b, vec below, vec otherwise) {
    vec_mask is_below = a < b;
    return (vec)((is_below & (vec_mask)below) | (~is_below & (vec_mask)otherwise));
}

KERNEL_INLINE vec vec_max(vec a, vec b) {
    return vec_select_below(a, b, b, a);
}

KERNEL_INLINE uint32_t vec_nonzero_bits(vec v) {
    vec_mask is_set = v != vec_all(0);
    uint32_t bits = 0;
    FOR_EACH_LANE bits |= (uint32_t)is_set[lane] & 1U << lane;
    return bits;
}

KERNEL_INLINE void vec_interleave(vec a, vec b, vec *low, vec *high) {
    float mixed[LANES][2];
    FOR_EACH_LANE mixed[lane][0] = a[lane], mixed[lane][1] = b[lane];
    memcpy(low, mixed, sizeof *low);
    memcpy(high, mixed + LANES / 2, sizeof *high);
}

KERNEL_INLINE wide wide_load(const float *from) {
    wide v = {0};
    UNROLLED for (int lane = 0; lane < LANES / 2; lane++) v[lane] = from[lane];
    return v;
}

#endif
