// Which frame each batch element shows. Every rank follows the whole batch, so the order does not
// depend on the layout, unless --shards has each I/O block along the batch keep to its own frames.
#ifndef HC_LAYERS_INPUT_FRAMES_ORDER_H
#define HC_LAYERS_INPUT_FRAMES_ORDER_H

#include "column/interface/object.h"

enum { HC_BY_FILE, HC_BY_LIST, HC_BY_SPECIFIED, HC_AT_RANDOM };

typedef struct {
    int method;
    hc_array start, skip;
    bool reset_on_loop;

    hc_column *column;
    int batch, frames;
    int32_t *positions; // of the next load, from the start of each element's shard
    uint32_t next_seed; // of the next shuffle
    int *table;         // the shuffle in use
} hc_frame_order;

extern const hc_param hc_batch_method_params[], hc_frame_index_params[];

bool hc_order_resolve(hc_frame_order *order, hc_object *owner);
bool hc_order_allocate(hc_frame_order *order, hc_object *owner);
bool hc_order_start(hc_frame_order *order, int frames, uint32_t seed);
bool hc_order_restore(hc_frame_order *order, const hc_object *owner);
// Before the first advance: the same for equal orders, and 0 for the stored order.
uint64_t hc_order_key(const hc_frame_order *order);

int hc_order_frame(const hc_frame_order *order, int element);
void hc_order_advance(hc_frame_order *order);

#endif
