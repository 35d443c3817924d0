// What changes a parsed file before it is read: sweeps, and the command line.
#ifndef HC_PARAMS_OVERRIDES_H
#define HC_PARAMS_OVERRIDES_H

#include "params/document.h"
#include "params/options.h"

// Refuses sweeps of unequal length, of an unknown group, or of one parameter twice.
bool hc_check_sweeps(const hc_document *document);
// The number of runs that the checked sweeps make, or 1 if there are no sweeps.
int hc_count_runs(const hc_document *document);
// Applies the values of one run of the sweeps, then --set, -o and -s, and gives the run its
// folders.
bool hc_apply_overrides(hc_document *document, const hc_options *options, int run);

#endif
