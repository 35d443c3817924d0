// The engine's threads, and its walks over a layer.
//
// A tile is a few rows of one slice of one batch element. All connections deliver to it, the layer
// updates it and the probes sum it while it is in cache; input channels exist only for that long.
#ifndef HC_COLUMN_TILES_H
#define HC_COLUMN_TILES_H

#include "column/probe.h"

// Calls `work` on each thread with its part of 0 .. count - 1, the same part every time.
typedef void hc_work(void *context, int64_t first, int64_t end, int thread);
void hc_in_parallel(const hc_column *column, int64_t count, hc_work *work, void *context);

static inline int64_t hc_row_count(hc_shape shape) {
    return (int64_t)shape.nb * shape.nz * shape.ny;
}

// Row number `index` of the layer's tile, with its newest activity.
hc_row hc_row_at(hc_layer *layer, int64_t index);

// The floats that one thread needs for the drive of a tile of a layer of this shape.
int64_t hc_tile_capacity(hc_shape shape);

// Delivers, updates and sums into the newest buffer of the history. If `reset` is not NULL, its
// values replace the potential first.
void hc_update_tiles(hc_layer *layer, const hc_tensor *reset);
// Sets the activity of time 0. Collective, like the update.
void hc_activate_tiles(hc_layer *layer);
void hc_sum_rows(hc_probe *probe);

#endif
