// InputRegionLayer does nothing by itself: each load of its original draws it.
#ifndef HC_LAYERS_INPUT_REGION_H
#define HC_LAYERS_INPUT_REGION_H

#include "layers/input/input.h"

// Makes the newest activity of the input's region layers show its `valid` rectangles. Collective
// over the block, whose root has them.
void hc_draw_regions(const hc_input_layer *input);

#endif
