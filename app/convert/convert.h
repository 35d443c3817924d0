// From one file format to another, a run of values at a time. A file that is written appears under
// its name only once it is whole.
#ifndef HC_APP_CONVERT_CONVERT_H
#define HC_APP_CONVERT_CONVERT_H

#include "io/npy.h"
#include "library/frames/frames.h"

// As in Python: `end` is not included, and negative numbers count from the end.
typedef struct {
    int64_t first, end;
} hc_frame_range;

typedef struct {
    const char *source, *target;
    hc_frame_range frames;
    // For writing PVP:
    bool as_weights, as_sparse;
    int batch;        // frames at each time
    const char *like; // a file that gives the kind, the header and the times; or NULL
} hc_conversion;

bool hc_pvp_to_npy(const hc_conversion *job);
bool hc_npy_to_pvp(const hc_conversion *job);
// A file for each frame, and for each slice of a volume, all at one contrast.
bool hc_pvp_to_png(const hc_conversion *job);
bool hc_table_to_csv(const hc_conversion *job);

// The frames that are asked for, out of `count`; asking for none is an error.
bool hc_choose_frames(const hc_conversion *job, int64_t count, hc_frame_range *chosen);

#endif
