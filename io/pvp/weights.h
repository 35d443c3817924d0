// PVP files of weights. Every frame has a header of its own.
#ifndef HC_IO_PVP_WEIGHTS_H
#define HC_IO_PVP_WEIGHTS_H

#include "column/weights.h"
#include "io/pvp/header.h"
#include "io/writer.h"
#include "mpi/comm.h"

typedef struct {
    hc_file file;
    hc_pvp_weight_header header; // of the chosen frame
    int64_t start;               // of its patches
    int frames;
} hc_weight_reader;

// Chooses a frame; a negative number counts from the end. Close `file` even if this fails.
bool hc_weight_file_open(hc_weight_reader *reader, const char *path, int frame);
// Reads the first `count` patches, over all arbors.
bool hc_weight_file_read(const hc_weight_reader *reader, int64_t count, float *values);

// Collective: rank 0 reads a frame, which must fit the weights, and all ranks get it.
bool hc_pvp_load_weights(hc_comm comm, const char *path, int frame, hc_weights *weights);
void hc_pvp_write_weights(hc_writer *writer, const hc_weights *weights, double time,
                          bool compressed);

#endif
