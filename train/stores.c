#include "train/stores.h"

// The smallest store that holds so much is best, or else the one that has to grow least.
static bool suits_better(const hc_store *a, const hc_store *b, int64_t wanted) {
    return b->capacity < wanted ? a->capacity > b->capacity
                                : a->capacity >= wanted && a->capacity < b->capacity;
}

hc_store *hc_take_store(hc_pool *pool, hc_list *stores, const hc_tensor *layout) {
    int64_t wanted = hc_tensor_capacity(layout);
    hc_store *best = NULL;
    HC_EACH (hc_store, store, *stores)
        if (store->readers == 0 && (!best || suits_better(store, best, wanted)))
            best = store;
    if (!best && !(best = hc_list_new(pool, stores, sizeof *best)))
        return NULL;
    best->capacity = hc_max64(best->capacity, wanted);
    best->readers = 1;
    return best;
}

bool hc_allocate_stores(hc_pool *pool, hc_list stores) {
    HC_EACH (hc_store, store, stores)
        if (!(store->memory = hc_pool_alloc(pool, store->capacity, sizeof *store->memory)))
            return false;
    return true;
}
