#include "base/random.h"

#include <math.h>

hc_taus hc_taus_seeded(uint32_t seed) {
    hc_taus generator;
    uint32_t word = seed ? seed : 1;
    for (int i = 0; i < 3; i++) {
        word *= 69069U;
        generator.word[i] = word;
    }
    for (int i = 0; i < 6; i++)
        hc_taus_next(&generator);
    return generator;
}

hc_generator hc_generator_seeded(uint32_t seed) {
    hc_taus taus = hc_taus_seeded(seed);
    return (hc_generator){taus.word[0] ^ taus.word[1] ^ taus.word[2], taus};
}

float hc_taus_gaussian(hc_taus *generator) {
    for (;;) {
        float x = 2 * hc_taus_uniform(generator) - 1, y = 2 * hc_taus_uniform(generator) - 1;
        float square = x * x + y * y;
        if (square < 1 && square > 0)
            return x * sqrtf(-2 * logf(square) / square);
    }
}

void hc_twister_seed(hc_twister *generator, uint32_t seed) {
    uint32_t *word = generator->word;
    word[0] = seed;
    for (uint32_t i = 1; i < HC_TWISTER_WORDS; i++)
        word[i] = 1812433253U * (word[i - 1] ^ (word[i - 1] >> 30)) + i;
    generator->next = 0;
}

uint32_t hc_twister_next(hc_twister *generator) {
    uint32_t *word = generator->word;
    int i = generator->next;
    generator->next = (i + 1) % HC_TWISTER_WORDS;
    uint32_t joined = (word[i] & 0x80000000U) | (word[generator->next] & 0x7FFFFFFFU);
    word[i] = word[(i + 397) % HC_TWISTER_WORDS] ^ (joined >> 1) ^ (joined & 1 ? 0x9908B0DFU : 0);
    uint32_t out = word[i];
    out ^= out >> 11;
    out ^= (out << 7) & 0x9D2C5680U;
    out ^= (out << 15) & 0xEFC60000U;
    return out ^ (out >> 18);
}

// Lemire's unbiased draw from 0 .. bound - 1.
static uint32_t below(hc_twister *generator, uint32_t bound) {
    uint32_t biased = (0U - bound) % bound;
    uint64_t product;
    do
        product = (uint64_t)hc_twister_next(generator) * bound;
    while ((uint32_t)product < biased);
    return (uint32_t)(product >> 32);
}

static void swap(int *table, uint32_t i, uint32_t j) {
    int held = table[i];
    table[i] = table[j];
    table[j] = held;
}

void hc_permutation(int *table, int count, uint32_t seed) {
    hc_twister generator;
    hc_twister_seed(&generator, seed);
    for (int i = 0; i < count; i++)
        table[i] = i;
    // While two positions fit in 32 bits, one draw serves two swaps.
    bool paired = count <= UINT16_MAX;
    for (uint32_t i = 1; i < (uint32_t)count; i++) {
        if (paired && (count - i) % 2 == 0) {
            uint32_t both = below(&generator, (i + 1) * (i + 2));
            swap(table, i, both / (i + 2));
            swap(table, i + 1, both % (i + 2));
            i++;
        } else {
            swap(table, i, below(&generator, i + 1));
        }
    }
}
