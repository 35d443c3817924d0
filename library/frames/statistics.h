// What the values of a PVP file amount to.
#ifndef HC_LIBRARY_FRAMES_STATISTICS_H
#define HC_LIBRARY_FRAMES_STATISTICS_H

#include "library/frames/frames.h"

typedef struct {
    double min, max, mean, deviation; // of the finite values; NaN if there are none
    double nonzero;                   // the fraction of all values
    int64_t not_finite;
} hc_frame_statistics;

bool hc_frames_measure(hc_frames *frames, int first, int count, hc_frame_statistics *statistics);

typedef struct {
    int feature;
    double active; // the fraction of the feature's neurons that are not 0
} hc_use;

// A layer's features, the most used first, as they were in the later half of its written times.
hc_use *hc_rank_features(hc_frames *layer, hc_pool *pool);

#endif
