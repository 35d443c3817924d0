// The activities that a layer has published: slot 0 is the latest, slot k that of k steps before.
//
// Slots point into a ring of buffers. An update writes straight into the oldest buffer, and a layer
// that rests names the same buffer again, so publishing never copies.
#ifndef HC_COLUMN_INTERFACE_HISTORY_H
#define HC_COLUMN_INTERFACE_HISTORY_H

#include "base/tensor.h"

typedef struct {
    int depth;
    // A connection within the layer's own phase reads the oldest slot while the update is being
    // written, which takes one more buffer.
    bool read_while_written;
    // Learning reads further back than PetaVision keeps, so its checkpoints have fewer slots.
    bool may_be_stored_shallow;
    // Its one buffer has no memory of its own, and holds other values when no one needs its own.
    bool is_lent;
    int buffer_count, newest;
    hc_tensor *buffers;
    int *slots;
} hc_history;

bool hc_history_create(hc_history *history, hc_pool *pool, hc_shape shape, hc_point halo);
// Moves on to the buffer that the coming update fills.
void hc_history_advance(hc_history *history);
// Shifts the slots by one, and puts the newest buffer in slot 0.
void hc_history_publish(hc_history *history);
// Between steps: gives slot 0 a buffer of its own, so that it can be changed and the past cannot.
void hc_history_detach(hc_history *history);

static inline hc_tensor *hc_history_slot(const hc_history *history, int slot) {
    return &history->buffers[history->slots[slot]];
}

// The same as slot 0, except between an update and its publication.
static inline hc_tensor *hc_history_newest(const hc_history *history) {
    return &history->buffers[history->newest];
}

#endif
