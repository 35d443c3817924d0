// The table of layouts that `plan` prints, and its recommendation.
#ifndef HC_APP_CAMPAIGN_LAYOUTS_H
#define HC_APP_CAMPAIGN_LAYOUTS_H

#include "library/driver/model.h"

// What the user says that one column may use.
typedef struct {
    int ranks;
    double memory; // of one rank, in GB
    hc_speeds speeds;
} hc_machine;

// Measures grids of `machine.ranks` ranks in dry runs, and prints the table. Not collective.
bool hc_compare_layouts(hc_options *options, hc_machine machine, bool lists_all);

#endif
