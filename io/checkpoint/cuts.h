// Where the I/O blocks of a checkpoint have cut its layers. Each block has a file that says so,
// unless all windows are equal: a line "grain AXIS EXTENT GRAIN" for each extent that is uneven.
#ifndef HC_IO_CHECKPOINT_CUTS_H
#define HC_IO_CHECKPOINT_CUTS_H

#include "base/text.h"
#include "column/interface/column.h"

#define HC_CUTS_NAME "cuts.txt"

// Appends nothing if all windows are equal.
bool hc_describe_cuts(const hc_column *column, hc_buffer *text);
// Gives the domain the grain that it had in those blocks. Fails if they cannot add up to it.
bool hc_recall_cuts(const hc_buffer *text, hc_place blocks, const char *name, hc_domain *domain);

#endif
