// Warns of a sparse code that is all zero, which nearly always means that VThresh is too high.
#ifndef HC_LAYERS_LCA_SILENCE_H
#define HC_LAYERS_LCA_SILENCE_H

#include "column/interface/layer.h"

// For a layer, as it allocates. Until `settling_time` its code may still be rising from zero.
bool hc_watch_for_silence(hc_layer *layer, double settling_time);

#endif
