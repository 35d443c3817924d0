// Turns frames into a layer's values on a block's root, one load ahead of the run.
//
// A thread with its own copy of the frame order works on the next load while the present one is on
// show. The copy, the jitter and the type's `read` belong to that thread once it has started.
#ifndef HC_LAYERS_INPUT_FEED_H
#define HC_LAYERS_INPUT_FEED_H

#include "layers/input/framing.h"
#include "layers/input/order.h"
#include "layers/samples/ahead.h"

typedef struct hc_input_layer hc_input_layer;

// One batch element of one load.
typedef struct {
    int frame;
    hc_pose pose;
    // These follow from reading it.
    const float *values;
    hc_frame_reach valid;
    const char *departure; // why PetaVision would give other numbers, if it would
} hc_shot;

typedef struct {
    hc_input_layer *input;
    hc_frame_order order;
    hc_shot *shots; // of two loads in turn, for the whole batch
    int64_t loads_planned, loads_taken;
    hc_image frame;
    hc_buffer values; // of a shot that is read only when it is asked for
    hc_ahead ahead;
} hc_feed;

// Plans the load of time 0.
bool hc_feed_open(hc_feed *feed, hc_input_layer *input);
// Plans the later loads from the layer's present state.
bool hc_feed_start(hc_feed *feed);
void hc_feed_close(hc_feed *feed);

// The block's elements must be taken in order, and each shot given back before the next is taken.
// Returns NULL with an error if its file cannot be shown.
const hc_shot *hc_feed_take(hc_feed *feed, int element);
void hc_feed_give_back(hc_feed *feed, int element);

#endif
