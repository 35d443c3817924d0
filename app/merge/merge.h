// Joins the block folders of a run's output into the files that one block would have written.
#ifndef HC_APP_MERGE_MERGE_H
#define HC_APP_MERGE_MERGE_H

#include "base/common.h"

// Overwrites nothing, and leaves the source as it is.
bool hc_merge_output(const char *source, const char *destination);

#endif
