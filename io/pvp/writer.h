// The PVP encoder: appends frames of layers, and patches of weights, to a file.
#ifndef HC_IO_PVP_WRITER_H
#define HC_IO_PVP_WRITER_H

#include "io/pvp/header.h"
#include "io/writer.h"
#include "mpi/transfer.h"

// A frame of a layer, while it is being written one run of values after another.
typedef struct {
    hc_writer *writer;
    bool sparse;
    int64_t count_at; // where a sparse frame stores `nonzero`
    int64_t values;   // appended so far
    int32_t nonzero;
} hc_pvp_frame;

hc_pvp_frame hc_pvp_begin_frame(hc_writer *writer, double time, bool sparse);
void hc_pvp_append(hc_pvp_frame *frame, const float *values, int64_t count);
void hc_pvp_end_frame(const hc_pvp_frame *frame);
// Appends a whole sparse frame whose entries are at hand.
void hc_pvp_write_sparse_frame(hc_writer *writer, double time, const hc_pvp_sparse_entry *entries,
                               int32_t count);

// Writes a frame for each batch element of the I/O block. Collective over the block; the root needs
// hc_band_capacity floats in `band`.
void hc_pvp_write_frames(hc_writer *writer, hc_spread layer, double time, bool sparse, float *band);
// Changes the number of frames in the header of a layer's file.
void hc_pvp_set_frame_count(hc_writer *writer, int32_t frames);

// Appends one patch to the frame of weights that has this header.
void hc_pvp_write_patch(hc_writer *writer, const hc_pvp_weight_header *header, const float *values);

#endif
