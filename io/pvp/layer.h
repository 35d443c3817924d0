// PVP files of layers, dense and sparse. A volume is stored as its slices one below the other.
#ifndef HC_IO_PVP_LAYER_H
#define HC_IO_PVP_LAYER_H

#include "io/pvp/header.h"
#include "io/writer.h"
#include "mpi/transfer.h"

typedef struct {
    hc_file file;
    hc_pvp_header header;
    hc_shape shape;   // nb is the number of frames
    hc_buffer starts; // of the frames of a sparse file, and of what follows the last
    hc_buffer raw;
    bool may_be_growing;
} hc_pvp_reader;

// Checks that the file holds all that its header promises. Close it even if this fails.
bool hc_pvp_open(hc_pvp_reader *reader, const char *path);
// The same for a file of random generators, whose words are then read as if they were features.
bool hc_pvp_open_generators(hc_pvp_reader *reader, const char *path);
// For a file that a run may be writing: takes the frames that are whole.
bool hc_pvp_open_growing(hc_pvp_reader *reader, const char *path);
void hc_pvp_close(hc_pvp_reader *reader);
// `shape` is that of one tall image; this one has the depth that the header gives.
hc_shape hc_pvp_volume_shape(const hc_pvp_reader *reader);
bool hc_pvp_read_time(const hc_pvp_reader *reader, int frame, double *time);
// The frames that share the first one's time, at least 1: no header gives the batch size.
bool hc_pvp_count_batch(const hc_pvp_reader *reader, int *elements);
bool hc_pvp_read_frame(hc_pvp_reader *reader, int frame, float *values);
// A run of values of a dense frame.
bool hc_pvp_read_values(hc_pvp_reader *reader, int frame, int64_t first, int64_t count,
                        float *values);

// Whether frames of this shape can be stored, whose indices have 32 bits if they are sparse.
bool hc_pvp_check_shape(hc_shape shape, bool sparse);
hc_pvp_header hc_pvp_layer_header(hc_shape shape, bool sparse, int frames);
// `words` has a feature for each word of each generator.
hc_pvp_header hc_pvp_generator_header(hc_shape words, int frames);
// Writes a frame for each batch element of the block. Collective over the block; the root needs
// hc_band_capacity floats in `band`.
void hc_pvp_write_frames(hc_writer *writer, hc_spread layer, double time, bool sparse, float *band);
// Writes the sparse entries for values whose indices begin at `first`, and returns their number.
int32_t hc_pvp_write_nonzero(hc_writer *writer, const float *values, int64_t count, int64_t first);
void hc_pvp_set_frame_count(hc_writer *writer, int32_t frames);

#endif
