// A synthetic universe: a periodic log-normal density field, seen as particle counts at four
// "redshifts". It has the form of a CosmoFlow sample, and none of the physics of a simulation.
#ifndef HC_APP_SYNTHETIC_UNIVERSE_H
#define HC_APP_SYNTHETIC_UNIVERSE_H

#include "base/memory.h"

enum { HC_UNIVERSE_CHANNELS = 4 };
enum { HC_AMPLITUDE, HC_SLOPE, HC_CUT_OFF, HC_GROWTH, HC_UNIVERSE_PARAMETERS };

typedef struct {
    int side;                                 // a power of two
    float parameters[HC_UNIVERSE_PARAMETERS]; // each from -1 to 1
    int16_t *counts;                          // by z, y, x and channel

    uint64_t random;
    struct hc_poisson_table *tables;
    float *real, *imaginary, *spare, *wave_heights;
} hc_universe;

bool hc_universe_allocate(hc_universe *u, hc_pool *pool, int side);
// Draws the parameters and the counts, which depend on the seed and the index alone.
void hc_universe_draw(hc_universe *u, uint32_t seed, uint32_t index);

#endif
