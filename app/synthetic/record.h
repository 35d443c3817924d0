// Writes a universe as MLPerf's CosmoFlow files have it: one gzip TFRecord, whose `x` is the bytes
// of the counts and whose `y` is the list of parameters.
#ifndef HC_APP_SYNTHETIC_RECORD_H
#define HC_APP_SYNTHETIC_RECORD_H

#include "app/synthetic/universe.h"

// Under a temporary name first.
bool hc_universe_write(const hc_universe *u, const char *path);

#endif
