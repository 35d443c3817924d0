// Reads the declared state of a column from a checkpoint of any arrangement of blocks.
#ifndef HC_IO_CHECKPOINT_LOAD_H
#define HC_IO_CHECKPOINT_LOAD_H

#include "io/checkpoint/inspect.h"

// Collective. A column that is resuming takes everything, and the time. Any other takes the initial
// state of the objects that set initializeFromCheckpointFlag.
bool hc_load_checkpoint(hc_column *column, const hc_checkpoint *checkpoint);
// Inspects the folder and loads it. An error names the folder.
bool hc_load_named_checkpoint(hc_column *column, const char *path, hc_checkpoint *checkpoint);

#endif
