// Input layers as PetaVision has them: a batch method orders the frames, and each frame, whatever
// its size, is resized, placed, jittered and normalised to fit the layer.
#ifndef HC_LAYERS_INPUT_FRAMES_FRAME_LAYER_H
#define HC_LAYERS_INPUT_FRAMES_FRAME_LAYER_H

#include "io/output/stream.h"
#include "layers/input/frames/framing.h"
#include "layers/input/frames/order.h"
#include "layers/input/input.h"

typedef struct {
    hc_input_layer input;
    float unused_border; // valueBC
    int64_t seed;
    bool writes_timestamps;
    hc_framing framing;
    hc_jitter jitter;
    hc_frame_order order;

    int64_t loads; // by this process, that of time 0 included
    hc_stream *timestamps;
    hc_list regions; // its InputRegionLayers
    // For each batch element, the pixels that the shown frame reaches, and the prefetched one.
    hc_frame_reach *reach, *next_reach;
} hc_frame_layer;

extern const hc_param hc_frame_layer_params[];
extern const hc_input_policy hc_frame_policy;

bool hc_frame_layer_resolve(hc_object *object);
bool hc_frame_layer_allocate(hc_object *object);
bool hc_frame_layer_initialize(hc_object *object);
bool hc_frame_layer_restore(hc_object *object);
void hc_frame_layer_release(hc_object *object);

// Defines a type: its keyword, help, a function that ends in hc_frame_layer_resolve, and format.
#define HC_FRAME_LAYER_TYPE(keyword, help, resolve, source_format)                                 \
    {                                                                                              \
        .layer = {.type = {keyword, HC_LAYER, help, sizeof(hc_frame_layer), hc_frame_layer_params, \
                           resolve, hc_frame_layer_allocate, hc_frame_layer_initialize,            \
                           hc_frame_layer_restore, hc_frame_layer_release},                        \
                  .load = hc_input_load},                                                          \
        .format = &(source_format), .policy = &hc_frame_policy                                     \
    }

// NULL if the layer is of another kind.
static inline hc_frame_layer *hc_as_frame_layer(const hc_layer *layer) {
    hc_input_layer *input = hc_as_input(layer);
    return input && hc_input_type_of(input)->policy == &hc_frame_policy ? (hc_frame_layer *)input
                                                                        : NULL;
}

// Resolves the layer that `follower` names in `param`. Leaves an error if it shows no frames.
hc_frame_layer *hc_resolve_frame_layer(const hc_object *follower, const char *param,
                                       hc_layer *layer);

// The file of the frame that a batch element loads next. Only on a block's root.
static inline const char *hc_next_frame_name(const hc_frame_layer *layer, int element) {
    return hc_sample_name(&layer->input.sources[HC_TRAINING_SET],
                          hc_order_frame(&layer->order, element));
}

#endif
