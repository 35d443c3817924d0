// Input layers that change together are taken to be paired, as a sample is with its label or mask.
#ifndef HC_LAYERS_INPUT_PAIRING_H
#define HC_LAYERS_INPUT_PAIRING_H

#include "layers/input/input.h"

// Warns if this layer cannot keep in step with its partner: the first input layer before it in the
// params file that has its period, or any period if a trainer learns from them. All those layers
// must have been opened.
void hc_check_pairing(const hc_input_layer *input);
// Notes that a trainer learns the target from the input, and refuses augmentation that would part
// them. Both must be resolved.
bool hc_pair_inputs(hc_input_layer *input, hc_input_layer *target);
// Collective. Refuses a layer whose files do not go with those of the layer that it follows, or
// that a trainer pairs it with.
bool hc_check_partners(hc_input_layer *input);

#endif
