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

typedef struct {
    hc_method_type method;
    void (*fill)(const hc_method *method, const hc_patch *patch); // runs on many threads at once
} hc_patch_init_type;

// The `apply` of such a type. The first is for a `fill` that gives the same values to all neurons
// that would share a kernel. The second reserves seeds, and gives each patch its generator.
bool hc_compute_patches(hc_method *method, hc_object *owner);
bool hc_draw_patches(hc_method *method, hc_object *owner);

#define HC_COMPUTED_BY(rule) .method.apply = hc_compute_patches, .fill = (rule)
#define HC_DRAWN_BY(rule) .method.apply = hc_draw_patches, .fill = (rule)

#endif
