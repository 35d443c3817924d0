// An InputRegionLayer does nothing by itself: each load of its original draws it.
#ifndef HC_LAYERS_INPUT_FRAMES_REGION_H
#define HC_LAYERS_INPUT_FRAMES_REGION_H

#include "layers/input/frames/framing.h"

// Makes the layer's newest activity 1 within each batch element's rectangle, and 0 elsewhere. The
// rectangles count their pixels from `corner`.
void hc_draw_region(hc_layer *layer, const hc_frame_reach *rectangles, hc_point corner);

#endif
