// The two generators whose streams PetaVision's results depend on, bit for bit.
#ifndef HC_BASE_RANDOM_H
#define HC_BASE_RANDOM_H

#include "base/common.h"

// L'Ecuyer's three-component Tausworthe generator of 1996.
typedef struct {
    uint32_t word[3];
} hc_taus;

hc_taus hc_taus_seeded(uint32_t seed);

// Macros, since they also advance vectors of words.
#define HC_TAUS_WORD(z, a, b, c, mask) ((((z) & (mask)) << (c)) ^ ((((z) << (a)) ^ (z)) >> (b)))
#define HC_TAUS_ADVANCE(z)                                                                         \
    do {                                                                                           \
        (z)[0] = HC_TAUS_WORD((z)[0], 13, 19, 12, 0xFFFFFFFEU);                                    \
        (z)[1] = HC_TAUS_WORD((z)[1], 2, 25, 4, 0xFFFFFFF8U);                                      \
        (z)[2] = HC_TAUS_WORD((z)[2], 3, 11, 17, 0xFFFFFFF0U);                                     \
    } while (0)

static inline uint32_t hc_taus_next(hc_taus *generator) {
    uint32_t *z = generator->word;
    HC_TAUS_ADVANCE(z);
    return z[0] ^ z[1] ^ z[2];
}

// From 0 to 1; rounding to float can give exactly 1.
static inline float hc_fraction_of(uint32_t draw) {
    return (float)draw * 0x1p-32F;
}

static inline float hc_taus_uniform(hc_taus *generator) {
    return hc_fraction_of(hc_taus_next(generator));
}

// Marsaglia's polar method, without the twin value.
float hc_taus_gaussian(hc_taus *generator);

// The same generator as checkpoints hold it, with its last output.
typedef struct {
    uint32_t last;
    hc_taus taus;
} hc_generator;

enum { HC_GENERATOR_WORDS = sizeof(hc_generator) / sizeof(uint32_t) };

hc_generator hc_generator_seeded(uint32_t seed);

static inline uint32_t hc_draw(hc_generator *generator) {
    return generator->last = hc_taus_next(&generator->taus);
}

// Matsumoto and Nishimura's MT19937.
enum { HC_TWISTER_WORDS = 624 };

typedef struct {
    uint32_t word[HC_TWISTER_WORDS];
    int next;
} hc_twister;

void hc_twister_seed(hc_twister *generator, uint32_t seed);
uint32_t hc_twister_next(hc_twister *generator);

// SplitMix64's finaliser: neighbouring inputs give outputs that have nothing in common.
static inline uint64_t hc_mix_bits(uint64_t z) {
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9U;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBU;
    return z ^ (z >> 31);
}

// Numbers that depend on a key and a position, not on the order in which they are drawn.
static inline uint64_t hc_scramble(uint64_t key, uint64_t position) {
    return hc_mix_bits(key + (position + 1) * 0x9E3779B97F4A7C15U);
}

// Fills the table with the permutation of 0 .. count - 1 that belongs to the seed.
void hc_permutation(int *table, int count, uint32_t seed);

#endif
