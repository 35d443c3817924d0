// Rebuilds a run's column from the params that it printed, to learn its names and shapes.
#ifndef HC_IO_OUTPUT_PRINTED_H
#define HC_IO_OUTPUT_PRINTED_H

#include "base/path.h"
#include "column/interface/column.h"

// The settings in effect go to pv.params with this ending if pv.params itself is an input.
#define HC_IN_EFFECT_ENDING ".in-effect"

// Looks in an output folder or a checkpoint, or in its first block, for pv.params, or else a file
// with a .lua twin. Empty if there is none, and with an error if the folder cannot be listed.
hc_path hc_find_printed_params(const char *folder);
// Returns a resolved column. Says nothing of what the run itself has warned about.
hc_column *hc_read_printed_params(const char *path, hc_registry registry);

#endif
