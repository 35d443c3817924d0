// Where a run keeps its checkpoints: numbered folders in checkpointWriteDir, or lastCheckpointDir.
#ifndef HC_IO_CHECKPOINT_SHELF_H
#define HC_IO_CHECKPOINT_SHELF_H

#include "io/checkpoint/inspect.h"

typedef struct {
    hc_column *column;
    hc_path folder;   // empty if the run keeps none
    bool is_periodic; // it holds numbered checkpoints, and is not one itself
    hc_path borrowed; // another run's that the params name, which -r reads until `folder` exists
} hc_shelf;

hc_path hc_shelf_path(const hc_shelf *shelf, int64_t step);

// The rest are collective.
hc_shelf hc_shelf_of(hc_column *column);
// Whether the path, which may be NULL, leads into what a fresh run sets aside. It need not exist.
bool hc_shelf_holds(const hc_shelf *shelf, const char *path);
// For a fresh run: moves an earlier run's checkpoints where -r will not look, and says so.
bool hc_shelf_set_aside(const hc_shelf *shelf);
// For a resumed run: does the same with the checkpoints that would outrank or be overwritten by
// those of the branch that starts at `source`.
bool hc_shelf_set_branch_aside(const hc_shelf *shelf, const hc_checkpoint *source);
// A new folder for a checkpoint that -r must not take, since the output before it has a gap.
hc_path hc_shelf_rescue_path(const hc_shelf *shelf);
// Creates the folder, so that one that cannot be written is found before the first step.
bool hc_shelf_prepare(const hc_shelf *shelf);
bool hc_shelf_remove(const hc_shelf *shelf, int64_t step);
// Whether any checkpoint is there, sound or not. A draft that was never finished is none.
bool hc_shelf_is_stocked(const hc_shelf *shelf);
// Loads the newest checkpoint that is sound, and says what is wrong with newer ones.
bool hc_shelf_load_newest(const hc_shelf *shelf, hc_checkpoint *checkpoint);

#endif
