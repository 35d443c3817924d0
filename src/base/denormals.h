// Numbers below 1.2e-38 take a CPU a hundred times longer, and a potential that decays passes
// through them. Between these two calls the calling thread treats them as zero.
#ifndef HC_BASE_DENORMALS_H
#define HC_BASE_DENORMALS_H

#include <stdint.h>

#if defined(__x86_64__)
#include <xmmintrin.h>

static inline uint64_t hc_flush_denormals(void) {
    enum { FLUSH_RESULTS = 1 << 15, FLUSH_OPERANDS = 1 << 6 };
    unsigned before = _mm_getcsr();
    _mm_setcsr(before | FLUSH_RESULTS | FLUSH_OPERANDS);
    return before;
}

static inline void hc_restore_denormals(uint64_t before) {
    enum { EXCEPTION_FLAGS = 0x3f }; // those that the work has raised stay up
    _mm_setcsr(((unsigned)before & ~EXCEPTION_FLAGS) | (_mm_getcsr() & EXCEPTION_FLAGS));
}
#elif defined(__aarch64__)
static inline void hc_restore_denormals(uint64_t before) {
    __asm__ volatile("msr fpcr, %0" : : "r"(before) : "memory");
}

static inline uint64_t hc_flush_denormals(void) {
    enum { FLUSH_TO_ZERO = 1 << 24 };
    uint64_t before;
    __asm__ volatile("mrs %0, fpcr" : "=r"(before));
    hc_restore_denormals(before | FLUSH_TO_ZERO);
    return before;
}
#else
static inline uint64_t hc_flush_denormals(void) {
    return 0;
}

static inline void hc_restore_denormals(uint64_t before) {
    (void)before;
}
#endif

#endif
