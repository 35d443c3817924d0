// The vector vocabulary that the kernels are written in.
//
// An instruction set's header defines LANES, REGISTERS, the types `vec`
// (floats) and `wide` (half as many doubles), and the operations that C's operators do not give:
//   vec_all, vec_fma, vec_load_tail, vec_store_tail, vec_select_below, vec_nonzero_bits,
//   vec_max (of which a NaN may give either), vec_interleave, wide_load
// This file adds what follows from those.
#ifndef HC_KERNELS_SIMD_VECTOR_H
#define HC_KERNELS_SIMD_VECTOR_H

#include "kernels/kernels.h"

#include <string.h>

// For functions whose loop bounds become constants at each call, so that arrays become registers.
#define KERNEL_INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 32")
// Keeps a pointer from being folded into each address as an index, which costs x86 a slot a load.
#define KEEP_IN_REGISTER(pointer) __asm__("" : "+r"(pointer))

// gcc 8 lacks this conversion of each lane.
#if !defined(__clang__) && __GNUC__ < 9
#define __builtin_convertvector(from, type)                                                        \
    ({                                                                                             \
        const __auto_type source = (from);                                                         \
        type converted;                                                                            \
        for (int lane = 0; lane < LANES; lane++)                                                   \
            converted[lane] = source[lane];                                                        \
        converted;                                                                                 \
    })
#endif

#if !defined(HC_GENERIC_LANES) && !defined(__AVX2__) && !defined(__aarch64__)
#define HC_GENERIC_LANES 4
#endif

#if defined(HC_GENERIC_LANES)
#include "kernels/simd/isa/generic.h"
#elif defined(__AVX512F__)
#include "kernels/simd/isa/avx512.h"
#elif defined(__AVX2__)
#include "kernels/simd/isa/avx2.h"
#elif defined(__ARM_FEATURE_SVE_BITS) && __ARM_FEATURE_SVE_BITS > 0
#include "kernels/simd/isa/sve.h"
#else
#include "kernels/simd/isa/neon.h"
#endif

// Three quarters of the registers hold sums.
enum { GATHER_PIXELS = 6, GATHER_VECTORS = REGISTERS / 8, SCATTER_VECTORS = 12 };
enum { LINE_FLOATS = 16 }; // in a cache line

_Static_assert(LANES <= (int)HC_TENSOR_SLACK, "a vector may start at the last weight");

KERNEL_INLINE vec vec_load(const float *from) {
    vec v;
    memcpy(&v, from, sizeof v);
    return v;
}

KERNEL_INLINE void vec_store(float *to, vec v) {
    memcpy(to, &v, sizeof v);
}

// For 1 to LANES values. The other lanes load as zero, and are not stored.
KERNEL_INLINE vec vec_load_some(const float *from, int count) {
    return count == LANES ? vec_load(from) : vec_load_tail(from, count);
}

KERNEL_INLINE void vec_store_some(float *to, vec v, int count) {
    if (count == LANES)
        vec_store(to, v);
    else
        vec_store_tail(to, v, count);
}

// As many integers as a vector has floats.
typedef int32_t vec_words __attribute__((vector_size(sizeof(vec))));

// gcc widens bytes one by one.
KERNEL_INLINE vec_words vec_load_bytes(const uint8_t *from) {
#if defined(__AVX512F__) && !defined(HC_GENERIC_LANES)
    return (vec_words)_mm512_cvtepu8_epi32(_mm_loadu_si128((const __m128i *)from));
#elif defined(__AVX2__) && !defined(HC_GENERIC_LANES)
    return (vec_words)_mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)from));
#else
    vec_words words;
    UNROLLED for (int lane = 0; lane < LANES; lane++) words[lane] = from[lane];
    return words;
#endif
}

// For whole numbers from 0 to 255.
KERNEL_INLINE void vec_store_bytes(uint8_t *to, vec v, int count) {
    typedef uint16_t halves __attribute__((vector_size(2 * LANES)));
    typedef uint8_t bytes __attribute__((vector_size(LANES)));
    // In one step, gcc would narrow lane by lane.
    halves half = __builtin_convertvector(__builtin_convertvector(v, vec_words), halves);
    bytes narrow = __builtin_convertvector(half, bytes);
    memcpy(to, &narrow, (size_t)count);
}

// Runs a statement for each vector of an array: `at` is its start and `lanes` its length, which
// is a constant for all but the last.
#define FOR_EACH_VECTOR(count, ...)                                                                \
    do {                                                                                           \
        int64_t at = 0;                                                                            \
        for (const int lanes = LANES; at + LANES <= (count); at += LANES)                          \
            __VA_ARGS__;                                                                           \
        const int lanes = (int)((count)-at);                                                       \
        if (lanes > 0)                                                                             \
            __VA_ARGS__;                                                                           \
    } while (0)

KERNEL_INLINE void vec_add_scaled(vec scale, vec from, float *to, int lanes) {
    vec_store_some(to, vec_fma(scale, from, vec_load_some(to, lanes)), lanes);
}

KERNEL_INLINE void array_add_scaled(int64_t count, vec scale, const float *from, float *to) {
    FOR_EACH_VECTOR(count, vec_add_scaled(scale, vec_load_some(from + at, lanes), to + at, lanes));
}

#endif
