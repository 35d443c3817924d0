// Finds things by name, in a time that does not grow with their number.
#ifndef HC_BASE_INDEX_H
#define HC_BASE_INDEX_H

#include "base/memory.h"

typedef struct {
    struct hc_index_slot *slots;
    int64_t count, capacity;
} hc_index;

// The name is not copied. If it is there already, the item that it has stays.
bool hc_index_add(hc_pool *pool, hc_index *index, const char *name, void *item);
// NULL if there is none of that name.
void *hc_index_find(const hc_index *index, const char *name);

#endif
