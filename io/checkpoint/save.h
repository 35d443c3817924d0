// Writes the declared state of a column as a checkpoint, all or nothing.
#ifndef HC_IO_CHECKPOINT_SAVE_H
#define HC_IO_CHECKPOINT_SAVE_H

#include "column/interface/column.h"

// A text file that goes into each block's folder, for people to read.
typedef struct {
    const char *name, *text;
} hc_text_entry;

// The output files must have been synced (hc_sync_streams).
// Collective. If it fails, what the folder held before is still there, or else the new checkpoint.
bool hc_save_checkpoint(hc_column *column, const char *checkpoint, const hc_text_entry *notes,
                        int note_count);
// The files that a checkpoint has in the block whose root this rank is. Not collective.
int64_t hc_count_block_files(const hc_column *column, int note_count);

#endif
