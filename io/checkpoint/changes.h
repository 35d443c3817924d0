// Compares the params that an earlier start has printed with those of the run that resumes.
#ifndef HC_IO_CHECKPOINT_CHANGES_H
#define HC_IO_CHECKPOINT_CHANGES_H

#include "io/checkpoint/directory.h"

// Logs the groups and settings that differ from the checkpoint's. Not collective.
bool hc_log_changes(const hc_column *column, const hc_checkpoint *checkpoint);
// Where -r finds its checkpoints: where the latest start in the column's output folder kept them,
// even if the checkpoint settings have changed since. Collective.
bool hc_find_directory_to_resume(const hc_checkpoint_dir *present, hc_checkpoint_dir *found);

#endif
