// Writes a universe as MLPerf's CosmoFlow files have it: one gzip TFRecord, whose `x` is the bytes
// of the counts and whose `y` is the list of parameters.
#ifndef HC_SANDBOX_COSMOFLOW_RECORD_H
#define HC_SANDBOX_COSMOFLOW_RECORD_H

#include "sandbox/cosmoflow/universe.h"

// Under a temporary name first.
bool universe_write(const universe *u, const char *path);

#endif
