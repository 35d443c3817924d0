// With --shards, the I/O blocks along the batch share out a data set, and each keeps to its part.
#ifndef HC_LAYERS_INPUT_SHARD_H
#define HC_LAYERS_INPUT_SHARD_H

#include "column/interface/column.h"

typedef struct {
    int index, shards;
    int64_t first, count;        // of the samples
    int first_element, elements; // of the batch
} hc_data_shard;

// The shard of a batch element. Without --shards, or with a single sample, one has everything.
static inline hc_data_shard hc_data_shard_of(const hc_column *column, int64_t samples,
                                             int element) {
    int shards = column->reads_shards && samples > 1 ? column->grid.blocks.b : 1;
    int elements = column->shape.nb / shards, index = element / elements;
    int64_t first = hc_shard_start(samples, index, shards);
    int64_t count = hc_shard_start(samples, index + 1, shards) - first;
    return (hc_data_shard){index, shards, first, count, index * elements, elements};
}

#endif
