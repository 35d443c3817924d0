// What the layers that show files have in common. A type says how to count and read its frames.
// Only the root of an I/O block does either: it frames the whole layer and scatters its window.
#ifndef HC_LAYERS_INPUT_INPUT_H
#define HC_LAYERS_INPUT_INPUT_H

#include "io/output/stream.h"
#include "layers/input/framing.h"
#include "layers/input/order.h"

typedef struct {
    hc_layer layer;
    int display_period;
    const char *path;
    int64_t seed;
    bool writes_timestamps;
    hc_framing framing;
    hc_jitter jitter;
    hc_frame_order order;

    hc_list entries; // the names in the list, if the input is one
    hc_image frame, target;
    hc_stream *timestamps;
} hc_input_layer;

typedef struct {
    hc_layer_type layer;
    bool (*open)(hc_input_layer *input, const char *path, int *frames);
    bool (*read)(hc_input_layer *input, int index, hc_image *frame);
} hc_input_type;

extern const hc_param hc_input_params[];

bool hc_input_resolve(hc_object *object);
bool hc_input_allocate(hc_object *object);
bool hc_input_initialize(hc_object *object);
bool hc_input_restore(hc_object *object);
void hc_input_release(hc_object *object);
bool hc_input_load(hc_layer *layer, hc_tensor *activity);

// Fills `entries` from a text file with a name on each line.
bool hc_input_read_list(hc_input_layer *input, const char *path);

#endif
