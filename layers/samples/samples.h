// Layers that show whole samples of a data set, as a trainer sees them.
#ifndef HC_LAYERS_SAMPLES_SAMPLES_H
#define HC_LAYERS_SAMPLES_SAMPLES_H

#include "column/interface/layer.h"

typedef enum { HC_TRAINING_SET, HC_VALIDATION_SET } hc_sample_set;

bool hc_is_sample_layer(const hc_layer *layer);
// Known on all ranks once the layer is initialised; 0 for a validation set that is not given.
int64_t hc_sample_count(const hc_layer *layer, hc_sample_set set);
// Collective. Batch element b gets validation sample (first + b) mod their count, unshuffled.
bool hc_show_validation(hc_layer *layer, int64_t first, hc_tensor *activity);

#endif
