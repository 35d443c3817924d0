// Compares the params that an earlier start has printed with those of the run that resumes.
#ifndef HC_IO_CHECKPOINT_CHANGES_H
#define HC_IO_CHECKPOINT_CHANGES_H

#include "io/checkpoint/shelf.h"

// Logs the groups and settings that differ from the checkpoint's. Not collective.
bool hc_log_changes(const hc_column *column, const hc_checkpoint *checkpoint);
// Where the latest start in this column's output folder kept its checkpoints. That is `present`,
// unless the checkpoint settings have changed since. Collective.
bool hc_find_former_shelf(const hc_shelf *present, hc_shelf *former);

#endif
