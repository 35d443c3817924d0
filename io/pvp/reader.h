// The PVP decoder: reads any run of values from any frame of a file of any kind, as floats. It
// needs neither a column nor MPI, and never holds a whole frame. docs/formats.md describes the
// files.
//
// A frame of a layer is one batch element at one time. A frame of weights is all patches of the
// first arbor, then all of the next, without gaps.
#ifndef HC_IO_PVP_READER_H
#define HC_IO_PVP_READER_H

#include "io/pvp/header.h"

typedef struct {
    hc_file file;
    union { // of the first frame
        hc_pvp_header header;
        hc_pvp_weight_header weights;
    };
    hc_shape shape; // of a layer's frame or of a patch, as one tall image; nb counts the frames
    int64_t size;   // the number of values in a frame

    int options;
    hc_buffer starts;  // the offsets of the frames, unless they are dense
    hc_buffer raw;     // stored bytes that have yet to be converted
    int checked_frame; // the sparse frame that `is_sorted` speaks of
    bool is_sorted;
} hc_pvp_reader;

// What a caller accepts; they may be combined.
enum {
    HC_PVP_LAYERS = 1,
    HC_PVP_WEIGHTS = 2,
    HC_PVP_GENERATORS = 4, // alone; the words of the generators are read as if they were features
    HC_PVP_GROWING = 8,    // a run may be writing the file, so only its whole frames count
    HC_PVP_WINDOW = 16,    // that of an I/O block, which may be empty: its `size` is then 0
};

// Checks that the file holds all that its headers promise. Close it even if this fails.
bool hc_pvp_open(hc_pvp_reader *reader, const char *path, int options);
void hc_pvp_close(hc_pvp_reader *reader);

// `shape`, with the depth that the header gives.
hc_shape hc_pvp_volume_shape(const hc_pvp_reader *reader);
// The frames that share the first one's time, at least 1: no header gives the batch size.
bool hc_pvp_count_batch(const hc_pvp_reader *reader, int *elements);
bool hc_pvp_read_time(const hc_pvp_reader *reader, int frame, double *time);
// Frames of weights differ in their times, their extremes and perhaps their compression.
bool hc_pvp_read_weight_header(const hc_pvp_reader *reader, int frame,
                               hc_pvp_weight_header *header);

bool hc_pvp_read_values(hc_pvp_reader *reader, int frame, int64_t first, int64_t count,
                        float *values);

// Whole patches, which are numbered over all arbors.
static inline bool hc_pvp_read_patches(hc_pvp_reader *reader, int frame, int64_t first,
                                       int64_t count, float *values) {
    int64_t size = hc_element_size(reader->shape);
    return hc_pvp_read_values(reader, frame, first * size, count * size, values);
}

// Gets values that a file stores, with their places in the frame; all others are 0.
typedef void hc_value_visitor(const float *values, const int64_t *places, int count, void *context);
// Visits a frame in a time that is proportional to its size on disk.
bool hc_pvp_scan(hc_pvp_reader *reader, int frame, hc_value_visitor *visit, void *context);

#endif
