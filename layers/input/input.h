// What the layers that show files have in common. A type says how to count and read its frames.
// Only the root of an I/O block does either: it frames the whole layer and scatters its window.
#ifndef HC_LAYERS_INPUT_INPUT_H
#define HC_LAYERS_INPUT_INPUT_H

#include "io/output/stream.h"
#include "layers/input/feed.h"

struct hc_input_layer {
    hc_layer layer;
    float unused_border; // valueBC
    int display_period;
    const char *path;
    int64_t seed;
    bool writes_timestamps;
    hc_framing framing;
    hc_jitter jitter;
    hc_frame_order order;

    hc_list entries;  // the names in the list, if the input is one
    bool reads_ahead; // a type clears this as it opens, if reading takes less than waking a thread
    hc_feed feed;
    hc_stream *timestamps;
    hc_list regions;       // its InputRegionLayers
    hc_frame_reach *valid; // the part of the target that each batch element's frame reaches
};

typedef struct {
    hc_layer_type layer;
    bool (*open)(hc_input_layer *input, const char *path, int *frames);
    // May run on another thread.
    bool (*read)(hc_input_layer *input, int index, hc_image *frame);
} hc_input_type;

extern const hc_param hc_input_params[];

bool hc_input_resolve(hc_object *object);
bool hc_input_allocate(hc_object *object);
bool hc_input_initialize(hc_object *object);
bool hc_input_restore(hc_object *object);
void hc_input_release(hc_object *object);
bool hc_input_load(hc_layer *layer, hc_tensor *activity);

static inline const hc_input_type *hc_input_type_of(const hc_input_layer *input) {
    return (const hc_input_type *)input->layer.object.type;
}

// The list's entry, or inputPath if that is no list. Only on a block's root.
static inline const char *hc_input_file_name(const hc_input_layer *input, int frame) {
    return input->entries.count > 0 ? input->entries.items[frame] : input->path;
}

// What a frame is fitted to: one element of the whole layer, and perhaps its border.
hc_box hc_input_target(const hc_input_layer *input);
// Resolves the layer that `follower` names in `param`. Leaves an error if it shows no files.
hc_input_layer *hc_resolve_input(const hc_object *follower, const char *param, hc_layer *layer);

#endif
