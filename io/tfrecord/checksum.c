#include "io/tfrecord/checksum.h"

#include <pthread.h>
#include <string.h>

#ifdef __x86_64__
#include <nmmintrin.h>
#endif

enum { WORD = 8 };

// Entry [k][b] is the remainder of byte b followed by k zeros, so a word takes eight look-ups.
static uint32_t remainders[WORD][256];

static void fill_remainders(void) {
    const uint32_t polynomial = 0x82F63B78U;
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t crc = byte;
        for (int k = 0; k < WORD; k++) {
            for (int bit = 0; bit < 8; bit++)
                crc = crc >> 1 ^ (crc & 1 ? polynomial : 0);
            remainders[k][byte] = crc;
        }
    }
}

static uint64_t word_at(const unsigned char *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

uint32_t hc_crc32c_portable(const void *bytes, size_t size) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_remainders);
    const unsigned char *at = bytes;
    uint32_t crc = UINT32_MAX;
    for (; size >= WORD; size -= WORD, at += WORD) {
        uint64_t word = word_at(at) ^ crc;
        crc = 0;
        for (int k = 0; k < WORD; k++)
            crc ^= remainders[WORD - 1 - k][word >> 8 * k & 255];
    }
    for (; size > 0; size--)
        crc = crc >> 8 ^ remainders[0][(crc ^ *at++) & 255];
    return ~crc;
}

#ifdef __x86_64__
__attribute__((target("sse4.2"))) static uint32_t by_instruction(const unsigned char *at,
                                                                 size_t size) {
    uint64_t crc = UINT32_MAX;
    for (; size >= WORD; size -= WORD, at += WORD)
        crc = _mm_crc32_u64(crc, word_at(at));
    for (; size > 0; size--)
        crc = _mm_crc32_u8((uint32_t)crc, *at++);
    return ~(uint32_t)crc;
}
#endif

uint32_t hc_crc32c(const void *bytes, size_t size) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("sse4.2"))
        return by_instruction(bytes, size);
#endif
    return hc_crc32c_portable(bytes, size);
}

uint32_t hc_tfrecord_checksum(const void *bytes, size_t size) {
    uint32_t crc = hc_crc32c(bytes, size);
    return (crc >> 15 | crc << 17) + 0xA282EAD8U;
}
