// With --shards, the I/O blocks along the batch share out a data set, and each keeps to its part.
#ifndef HC_LAYERS_SAMPLES_SHARD_H
#define HC_LAYERS_SAMPLES_SHARD_H

#include "column/interface/column.h"

typedef struct {
    int index, shards;
    int64_t first, count;        // of the samples
    int first_element, elements; // of the batch
} hc_shard;

// This rank's. Without --shards, there is one that has everything.
static inline hc_shard hc_shard_of(const hc_column *column, int64_t samples) {
    int shards = column->reads_shards ? column->grid.blocks.b : 1;
    int index = column->reads_shards ? column->grid.block_at.b : 0;
    int elements = column->shape.nb / shards;
    int64_t first = hc_shard_start(samples, index, shards);
    return (hc_shard){index,
                      shards,
                      first,
                      hc_shard_start(samples, index + 1, shards) - first,
                      index * elements,
                      elements};
}

// Validation keeps its order, so a block sees the samples that fall on its elements of the batch.
// The last batch is filled from the start.
static inline bool hc_shard_validates(hc_shard shard, int64_t samples, int64_t sample) {
    int64_t batch = (int64_t)shard.elements * shard.shards;
    for (int64_t at = sample; at - at % batch < samples; at += samples)
        if (at % batch / shard.elements == shard.index)
            return true;
    return false;
}

#endif
