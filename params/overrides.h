// What changes a parsed file before it is read: sweeps, and the command line.
#ifndef HC_PARAMS_OVERRIDES_H
#define HC_PARAMS_OVERRIDES_H

#include "params/document.h"
#include "params/options.h"

// Checks the sweeps, and gives the number of runs that they make: 1 if there are none.
bool hc_count_runs(const hc_document *document, int *runs);
// Applies the values of one run of the sweeps, then --set, -o and -s, and gives the run its
// folders.
bool hc_apply_overrides(hc_document *document, const hc_options *options, int run);

#endif
