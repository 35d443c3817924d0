// A random generator for each neuron. Its seed follows from the neuron's place in the whole layer,
// so the draws are the same on every rank layout and thread count.
#ifndef HC_COLUMN_INTERFACE_GENERATORS_H
#define HC_COLUMN_INTERFACE_GENERATORS_H

#include "base/random.h"
#include "column/interface/state.h"

typedef struct {
    hc_object *owner;
    hc_domain domain; // with HC_GENERATOR_WORDS features for each of the layer's
    hc_tensor words;
    uint32_t first_seed;
} hc_generators;

// Takes a block of seeds, one for each neuron of the domain with this halo around it, in memory
// order. Call it while allocating.
bool hc_generators_create(hc_generators *generators, hc_object *owner, hc_domain domain,
                          hc_point halo);
// The same with seeds that have been taken already.
bool hc_generators_create_from(hc_generators *generators, hc_object *owner, hc_domain domain,
                               hc_point halo, uint32_t first_seed);
// Makes them the owner's NAME_rand_state.pvp, halo included. Where the halos and subdomains of
// ranks overlap, all copies of a generator must be alike when a checkpoint is written.
hc_state *hc_generators_declare(hc_generators *generators, unsigned flags);

// Makes each generator of `to` the one of `from` that had the same seed, whichever ranks hold the
// two. Both must have the same first seed. Collective.
void hc_generators_copy(const hc_generators *from, hc_generators *to);

// Those of a pixel of this rank's subdomain or its halo; the features and the row's next pixels
// follow.
static inline hc_generator *hc_generators_at(const hc_generators *generators, int element, int z,
                                             int y, int x) {
    hc_tensor words = generators->words;
    return (hc_generator *)(hc_tensor_write(&words) + hc_tensor_offset(&words, element, z, y, x));
}

#endif
