// Decides whether a folder holds a whole, undamaged checkpoint, and in which blocks.
#ifndef HC_IO_CHECKPOINT_INSPECT_H
#define HC_IO_CHECKPOINT_INSPECT_H

#include "base/path.h"
#include "column/interface/column.h"

typedef struct {
    hc_path path;
    hc_place blocks;
    double time;
    int64_t step;
    bool is_verified;    // every block has a manifest, and matches it
    bool is_overwritten; // by PetaVision, so the entries that only hypercol writes are stale
} hc_checkpoint;

// Collective. First finishes moving a checkpoint into place if a crash interrupted that. With the
// same blocks as the writer's, each block's root needs to see only its own folder.
bool hc_inspect_checkpoint(const hc_column *column, const char *path, hc_checkpoint *checkpoint);
// Inspects it in one process, without a column. Changes nothing, so a run may be using the folder.
bool hc_verify_checkpoint(const char *path, hc_checkpoint *checkpoint);

#endif
