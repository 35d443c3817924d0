#include "column/interface/history.h"

#include <string.h>

bool hc_history_create(hc_history *history, hc_pool *pool, hc_shape shape, hc_point halo) {
    int count = history->buffer_count = history->depth + history->read_while_written;
    history->buffers = hc_pool_alloc(pool, count, sizeof *history->buffers);
    history->slots = hc_pool_alloc(pool, history->depth, sizeof *history->slots);
    if (!history->buffers || !history->slots)
        return false;
    history->buffers[0] = hc_tensor_layout(shape, halo);
    for (int i = 0; i < count && !history->is_lent; i++)
        if (!hc_tensor_create(&history->buffers[i], pool, shape, halo))
            return false;
    for (int slot = 0; slot < history->depth; slot++)
        history->slots[slot] = (count - slot) % count;
    return true;
}

void hc_history_advance(hc_history *history) {
    history->newest = (history->newest + 1) % history->buffer_count;
}

void hc_history_publish(hc_history *history) {
    memmove(history->slots + 1, history->slots, (size_t)(history->depth - 1) * sizeof(int));
    history->slots[0] = history->newest;
}

// Since two slots share a buffer, the next one in the ring is free.
void hc_history_detach(hc_history *history) {
    if (history->depth == 1 || history->slots[0] != history->slots[1])
        return;
    const hc_tensor *shared = hc_history_newest(history);
    hc_history_advance(history);
    history->slots[0] = history->newest;
    hc_point halo = shared->halo;
    int64_t corner = hc_tensor_offset(shared, 0, -halo.z, -halo.y, -halo.x);
    memcpy(hc_tensor_write(hc_history_newest(history)) + corner, hc_tensor_read(shared) + corner,
           (size_t)(shared->shape.nb * shared->stride_b) * sizeof(float));
}
