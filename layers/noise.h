// Noise that is a function of the seed, the layer's name, the step and the neuron. It needs no
// generator for each neuron, and takes no seeds from other groups.
#ifndef HC_LAYERS_NOISE_H
#define HC_LAYERS_NOISE_H

#include "base/random.h"
#include "column/interface/layer.h"

typedef struct {
    uint32_t seed;
    uint64_t name_key;
} hc_noise;

// The seed is state, so that a resumed run draws the same noise whatever seed it is given.
static inline bool hc_noise_declare(hc_noise *noise, hc_object *owner, const char *suffix,
                                    unsigned flags) {
    noise->seed = owner->column->seed;
    for (const char *c = owner->name; *c; c++)
        noise->name_key = hc_scramble(noise->name_key, (unsigned char)*c);
    return hc_declare_number(owner, suffix, HC_UINT32, &noise->seed, flags);
}

// This step's key for hc_scramble, whose position is the neuron's place in the whole layer.
static inline uint64_t hc_noise_key(const hc_noise *noise, const hc_layer *layer) {
    return hc_scramble(hc_scramble(noise->name_key, noise->seed), layer->object.column->step);
}

#endif
