// A file with sweeps is converted run by run. What then differs between the runs is swept again, so
// a sweep of VThresh and AShift becomes one of lambda.
#ifndef HC_APP_ACCELERATE_SWEEPS_H
#define HC_APP_ACCELERATE_SWEEPS_H

#include "params/document.h"

// Makes `single`, whose `pool` and `file` are set, the document of one run, without sweeps.
bool hc_single_out_run(const hc_document *swept, int run, hc_document *single);
// Gives the first of these documents the sweeps that make it stand for all.
bool hc_join_runs(hc_document *runs, int count);

#endif
