// Shared weights, and the forms that are derived from them whenever they change.
#ifndef HC_COLUMN_WEIGHTS_H
#define HC_COLUMN_WEIGHTS_H

#include "kernels/kernels.h"

typedef struct hc_weights {
    hc_geometry geometry;
    int arbors;
    struct hc_weights *transpose_of;
    bool needs_packing;

    int64_t kernels, patch_size; // an arbor is kernels * patch_size values
    hc_tensor values, packed;    // a batch element for each arbor
    int64_t version, source_version, packed_version;
} hc_weights;

bool hc_weights_allocate(hc_weights *weights, hc_pool *pool, const hc_kernels *kernels);
// Brings a transpose and the packed form up to date. Costs nothing if nothing has changed.
void hc_weights_refresh(hc_weights *weights, const hc_kernels *kernels);

static inline int64_t hc_arbor_size(const hc_weights *weights) {
    return weights->kernels * weights->patch_size;
}

// Arbors follow one another in memory.
static inline const float *hc_weights_read(const hc_weights *weights, int arbor) {
    return hc_tensor_read(&weights->values) + arbor * hc_arbor_size(weights);
}

static inline float *hc_weights_write(hc_weights *weights, int arbor) {
    weights->version++;
    return hc_tensor_write(&weights->values) + arbor * hc_arbor_size(weights);
}

static inline const float *hc_weights_packed(const hc_weights *weights, int arbor) {
    return hc_tensor_read(&weights->packed) + arbor * weights->packed.stride_b;
}

#endif
