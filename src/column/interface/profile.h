// Where a run's time goes. One stopwatch on the main thread is always charged to something, so the
// parts add up to the whole. Within a parallel walk the main thread's share stands for all.
#ifndef HC_COLUMN_INTERFACE_PROFILE_H
#define HC_COLUMN_INTERFACE_PROFILE_H

#include "base/memory.h"

typedef struct {
    double seconds, waiting; // the latter is the part of the former spent on other ranks
    double flop;             // as a direct, dense method would need
    // Only in a dry run: what a core could do at its peak while the convolution plans work.
    double peak_flop;
} hc_cost;

typedef struct {
    hc_cost output, checkpoints, other;
    hc_cost *charged; // NULL until the steps begin
    double since, waited;
    double streamed; // the floats that passes over layers and weights have read and written
} hc_profile;

// From now on, time counts towards `cost`. Returns what it counted towards before.
hc_cost *hc_charge(hc_profile *profile, hc_cost *cost);

#endif
