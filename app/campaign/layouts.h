// The table of layouts that `plan` prints, and its recommendation.
#ifndef HC_APP_CAMPAIGN_LAYOUTS_H
#define HC_APP_CAMPAIGN_LAYOUTS_H

#include "base/common.h"

// What the user says that one column may use.
typedef struct {
    int ranks, threads;
    double memory, bandwidth; // of one rank, in GB and GB/s
} hc_machine;

// Measures each grid of `machine.ranks` ranks in a dry run, and prints the table. Not collective.
bool hc_compare_layouts(const char *params_file, hc_machine machine);

#endif
