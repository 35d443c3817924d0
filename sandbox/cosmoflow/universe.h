// A synthetic universe: a periodic log-normal density field, seen as particle counts at four
// "redshifts". It has the form of a CosmoFlow sample, and none of the physics of a simulation.
#ifndef HC_SANDBOX_COSMOFLOW_UNIVERSE_H
#define HC_SANDBOX_COSMOFLOW_UNIVERSE_H

#include "base/memory.h"
#include "sandbox/cosmoflow/poisson.h"

enum { UNIVERSE_CHANNELS = 4 };
enum { AMPLITUDE, SLOPE, CUT_OFF, GROWTH, UNIVERSE_PARAMETERS };

typedef struct {
    int side;                              // a power of two
    float parameters[UNIVERSE_PARAMETERS]; // each from -1 to 1
    int16_t *counts;                       // by z, y, x and channel

    uint64_t random;
    poisson_table *tables;
    float *real, *imaginary, *spare, *wave_heights;
} universe;

bool universe_allocate(universe *u, hc_pool *pool, int side);
// Draws the parameters and the counts, which depend on the seed and the index alone.
void universe_draw(universe *u, uint32_t seed, uint32_t index);

#endif
