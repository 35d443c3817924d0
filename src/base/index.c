// Open addressing in a table that is never more than half full.
#include "base/index.h"

#include <string.h>

struct hc_index_slot {
    const char *name;
    void *item;
};

// FNV-1a, with its better high half folded into the low one.
static uint64_t hash_of(const char *name) {
    uint64_t hash = 0xCBF29CE484222325;
    for (; *name; name++)
        hash = (hash ^ (unsigned char)*name) * 0x100000001B3;
    return hash ^ (hash >> 32);
}

// The slot that has the name, or else the empty one where it belongs.
static struct hc_index_slot *slot_for(const hc_index *index, const char *name) {
    for (uint64_t at = hash_of(name);; at++) {
        struct hc_index_slot *slot = &index->slots[at & (uint64_t)(index->capacity - 1)];
        if (!slot->name || strcmp(slot->name, name) == 0)
            return slot;
    }
}

static bool grow(hc_pool *pool, hc_index *index) {
    hc_index larger = {.count = index->count, .capacity = hc_max64(16, 2 * index->capacity)};
    larger.slots = hc_pool_alloc(pool, larger.capacity, sizeof *larger.slots);
    if (!larger.slots)
        return false;
    for (int64_t i = 0; i < index->capacity; i++)
        if (index->slots[i].name)
            *slot_for(&larger, index->slots[i].name) = index->slots[i];
    *index = larger;
    return true;
}

bool hc_index_add(hc_pool *pool, hc_index *index, const char *name, void *item) {
    if (2 * index->count >= index->capacity && !grow(pool, index))
        return false;
    struct hc_index_slot *slot = slot_for(index, name);
    if (!slot->name) {
        *slot = (struct hc_index_slot){name, item};
        index->count++;
    }
    return true;
}

void *hc_index_find(const hc_index *index, const char *name) {
    return index->count > 0 ? slot_for(index, name)->item : NULL;
}
