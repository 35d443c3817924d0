// From a frame to a layer's values: resize, place and pad.
#ifndef HC_LAYERS_INPUT_FRAMES_FRAMING_H
#define HC_LAYERS_INPUT_FRAMES_FRAMING_H

#include "io/image/image.h"
#include "layers/input/frames/jitter.h"

typedef struct {
    int anchor, offset[2];
    bool resize, covers_border;
    int aspect, interpolation;
    float pad_value;
    hc_image resized;
} hc_framing;

// The ends, `right` and `bottom`, are outside.
typedef struct {
    int left, right, top, bottom;
} hc_frame_reach;

extern const hc_param hc_placement_params[], hc_resizing_params[], hc_padding_params[];

// Fills the target, whose size is set, and gives the part of it that the frame reaches.
bool hc_frame(hc_framing *framing, const hc_image *frame, hc_pose pose, hc_image *target,
              hc_frame_reach *valid);
// Scales the frame until it covers the target, and takes its middle. The framing is only scratch.
bool hc_fill_with_frame(hc_framing *framing, const hc_image *frame, hc_image *target);

#endif
