// What a loss needs of an ActivationLayer. The logits are what the layer's function is applied to.
// A loss of probabilities works on those, since a probability may be too small for a float.
#ifndef HC_LAYERS_ACTIVATION_ACTIVATION_LAYER_H
#define HC_LAYERS_ACTIVATION_ACTIVATION_LAYER_H

#include "column/interface/layer.h"

// Whether it is an ActivationLayer whose activity is this `activation`, neither scaled nor thinned.
bool hc_shows_only(const hc_layer *layer, const char *activation);
// They may lie in `room`, which holds a row.
const float *hc_logits(const hc_layer *layer, const hc_row *row, float *room);
// In place of the type's `backpropagate`, for the gradient of the logits.
void hc_backpropagate_logits(const hc_layer *layer, const hc_row *row, const float *gradient);

#endif
