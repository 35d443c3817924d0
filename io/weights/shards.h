// Files of values that are laid out like shared weights, but of which each rank holds only its
// shard. They are PVP files of weights, and pass through rank 0 in bands.
#ifndef HC_IO_WEIGHTS_SHARDS_H
#define HC_IO_WEIGHTS_SHARDS_H

#include "column/interface/weights.h"
#include "io/writer.h"

// Both are collective. Rank 0 needs hc_piece_capacity floats in `band`.
void hc_write_shards(hc_comm comm, hc_writer *writer, const hc_weights *like, const float *shard,
                     double time, float *band);
bool hc_read_shards(hc_comm comm, const char *path, const hc_weights *like, float *shard,
                    float *band);

#endif
