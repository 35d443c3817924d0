// The walk over a connection's patches, whatever part of them this rank holds. An initialiser says
// only how one whole patch is filled.
#ifndef HC_CONNECTIONS_INIT_PATCHES_H
#define HC_CONNECTIONS_INIT_PATCHES_H

#include "base/random.h"
#include "connections/init/init.h"

typedef struct {
    const hc_conn *conn;
    hc_patch_owner owner;
    int arbor;
    hc_shape shape;
    int64_t size;
    float *values;      // zeros at first
    hc_taus *generator; // if it is drawn; it runs on from arbor to arbor
} hc_patch;

// Runs on many threads at once.
typedef void hc_patch_rule(const hc_method *method, const hc_patch *patch);

// For a rule that gives the same values to all neurons that would share a kernel.
bool hc_compute_patches(const hc_method *method, hc_object *owner, hc_patch_rule *rule);
// Reserves seeds, and gives each patch its generator.
bool hc_draw_patches(const hc_method *method, hc_object *owner, hc_patch_rule *rule);

#endif
