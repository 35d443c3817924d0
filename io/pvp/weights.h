// PVP files of weights. Every frame has a header of its own.
#ifndef HC_IO_PVP_WEIGHTS_H
#define HC_IO_PVP_WEIGHTS_H

#include "column/interface/weights.h"
#include "io/pvp/header.h"
#include "io/writer.h"
#include "mpi/comm.h"

typedef struct {
    hc_file file;
    hc_pvp_weight_header header; // of the chosen frame
    int64_t start, end;          // of its patches
    int frames;
} hc_weight_reader;

// Chooses a frame; a negative number counts from the end. Close `file` even if this fails.
bool hc_weight_file_open(hc_weight_reader *reader, const char *path, int frame);
// Counts the frames, and stays before the first. Close `file` even if this fails.
bool hc_weight_file_count(hc_weight_reader *reader, const char *path, int *frames);
bool hc_weight_file_next(hc_weight_reader *reader);
// Read `count` patches, numbered over all arbors: the first ones, or those from `first` on.
bool hc_weight_file_read(const hc_weight_reader *reader, int64_t count, float *values);
bool hc_weight_file_read_from(const hc_weight_reader *reader, int64_t first, int64_t count,
                              float *values);

bool hc_check_patch_shape(const hc_weight_reader *reader, hc_shape patch, int arbors);
// That the frame has the kernels of the weights' unit cell.
bool hc_check_kernels(const hc_weight_reader *reader, const hc_weights *weights);

// Collective: rank 0 reads a frame of shared weights, which must fit, and all ranks get it.
bool hc_pvp_load_weights(hc_comm comm, const char *path, int frame, hc_weights *weights);
// Collective over an I/O block.
void hc_pvp_write_weights(hc_writer *writer, const hc_weights *weights, double time,
                          bool compressed);

// The header of shared weights with these kernels, whose extremes have yet to be widened.
hc_pvp_weight_header hc_pvp_weight_header_for(hc_shape kernels, hc_shape patch, int arbors,
                                              double time, bool compressed);
void hc_pvp_widen_extremes(hc_pvp_weight_header *header, const float *values, int64_t count);
void hc_pvp_write_patch(hc_writer *writer, const hc_pvp_weight_header *header, const float *values);

#endif
