// The update of a layer, tile by tile.
//
// A tile is a few rows of one slice of one batch element. All connections deliver to it, the layer
// updates it and the probes sum it while it is in cache; input channels exist only for that long.
#ifndef HC_COLUMN_STEP_TILES_H
#define HC_COLUMN_STEP_TILES_H

#include "column/interface/probe.h"
#include "column/step/threads.h"

// The floats that one thread needs for the drive of a tile of the layer.
int64_t hc_tile_capacity(const hc_layer *layer);

// Delivers, updates and sums into the newest buffer of the history. If `reset` is not NULL, its
// values replace the potential first.
void hc_update_tiles(hc_layer *layer, const hc_tensor *reset);
// Sets the activity of time 0. Collective, like the update.
void hc_activate_tiles(hc_layer *layer);

#endif
