// Memory that one tensor after another lies in. A plan first goes through a step and takes and
// releases stores as that would, which finds their number and sizes.
#ifndef HC_TRAIN_STORES_H
#define HC_TRAIN_STORES_H

#include "base/tensor.h"

typedef struct {
    int64_t capacity;
    int readers; // of its present tensor; it is free without any
    float *memory;
} hc_store;

// A free store for the tensor, or a new one, with one reader. NULL if that fails.
hc_store *hc_take_store(hc_pool *pool, hc_list *stores, const hc_tensor *layout);
bool hc_allocate_stores(hc_pool *pool, hc_list stores);

#endif
