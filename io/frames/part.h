// One PVP file of any kind, read a run of values at a time.
#ifndef HC_IO_FRAMES_PART_H
#define HC_IO_FRAMES_PART_H

#include "io/pvp/layer.h"

// The most values that one read may ask for.
enum { HC_RUN_LENGTH = 1 << 16 };

typedef struct {
    // Its `starts` also say where frames of weights begin.
    hc_pvp_reader reader;
    hc_pvp_weight_header weights; // of the first frame
    hc_shape shape;               // of a layer's frame, or of a patch; nb counts frames
    int64_t size;                 // values in a frame
    int checked_frame;            // the sparse frame that `is_sorted` speaks of
    bool is_sorted;
} hc_part;

// Close it even if this fails.
bool hc_part_open(hc_part *part, const char *path, bool may_be_growing);
void hc_part_close(hc_part *part);
bool hc_part_time(const hc_part *part, int frame, double *time);
bool hc_part_read(hc_part *part, int frame, int64_t first, int64_t count, float *values);

// Gets values that a file stores, with their places in its frame; all others are 0.
typedef void hc_value_visitor(const float *values, const int64_t *places, int count, void *context);
bool hc_part_scan(hc_part *part, int frame, hc_value_visitor *visit, void *context);

#endif
