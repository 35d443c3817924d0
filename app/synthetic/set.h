// A folder of synthetic universes, one in each file.
#ifndef HC_APP_SYNTHETIC_SET_H
#define HC_APP_SYNTHETIC_SET_H

#include "base/common.h"

// File names have seven digits, so that their order is that of the samples.
enum { HC_MOST_UNIVERSES = 10000000 };

typedef struct {
    const char *folder;
    int64_t count, side, seed;
} hc_universe_set;

// On all of OpenMP's threads, whose number has no effect on the files.
bool hc_write_universes(const hc_universe_set *set);

#endif
