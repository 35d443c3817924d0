// Writes a universe as MLPerf's CosmoFlow files have it: one gzip TFRecord, whose `x` is the bytes
// of the counts and whose `y` is the list of parameters.
#ifndef HC_IO_SYNTHETIC_RECORD_H
#define HC_IO_SYNTHETIC_RECORD_H

#include "io/synthetic/universe.h"

// Under a temporary name first.
bool hc_universe_write(const hc_universe *u, const char *path);

#endif
