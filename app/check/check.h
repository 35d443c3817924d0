// `hypercol check`: finds out what a run would meet and need, without MPI and without writing.
#ifndef HC_APP_CHECK_CHECK_H
#define HC_APP_CHECK_CHECK_H

#include "params/build.h"

// Opens the files that the resolved column would read at its start, adds what is wrong with them to
// the specification's mistakes, and logs what the inputs hold. It reads a data set's samples for a
// few seconds, or all of them. Also notes the departures from PetaVision that the params show.
void hc_check_inputs(hc_column_spec spec, const hc_column *resolved, bool reads_all_samples);

// These take a column from hc_measured_column.
void hc_log_shapes(const hc_column *column);
// Logs its files, and returns the bytes that they will take in all: INFINITY if there is no limit.
double hc_log_disk_use(const hc_column *column);

#endif
