// What earlier runs have left in the output folder of a fresh run.
//
// Files that the run writes again are replaced. Those of another arrangement of I/O blocks would
// stay, and pass for the new run's, so they are moved to the subfolder earlier-layout-N.
#ifndef HC_IO_OUTPUT_EARLIER_H
#define HC_IO_OUTPUT_EARLIER_H

#include "base/path.h"
#include "column/interface/column.h"

// STEM-1, STEM-2 or the first after them that no block's root finds in use. Collective.
hc_path hc_unused_path(const hc_grid *grid, const char *stem);

// Claims the files that will be moved, so that an input among them is refused. Not collective.
bool hc_claim_earlier_layout(hc_column *column);
// Moves them, and says what becomes of the earlier output. Collective.
bool hc_clear_earlier_output(hc_column *column);

#endif
