// A run's checkpoint directory: checkpointWriteDir with its numbered checkpoints, or
// lastCheckpointDir, which is itself the one checkpoint.
#ifndef HC_IO_CHECKPOINT_DIRECTORY_H
#define HC_IO_CHECKPOINT_DIRECTORY_H

#include "io/checkpoint/inspect.h"

typedef struct {
    hc_column *column;
    hc_path folder;   // empty if the run keeps none
    bool is_periodic; // it holds numbered checkpoints, and is not one itself
    hc_path borrowed; // another run's that the params name, which -r reads until `folder` exists
} hc_checkpoint_dir;

// Whether a run has written to the folder, as its output or as a checkpoint.
bool hc_holds_a_run(const char *folder);
// The folder of the checkpoint of that step.
hc_path hc_checkpoint_path(const hc_checkpoint_dir *dir, int64_t step);
// Appends the names of the numbered checkpoints in a folder, sound or not, oldest first.
bool hc_list_numbered_checkpoints(const char *folder, hc_pool *pool, hc_list *found);

// The rest are collective.
// If the params file names another run's directory, the column gets one in its own output folder.
bool hc_checkpoint_dir_of(hc_column *column, const char *params_file, hc_checkpoint_dir *dir);
// Whether the path, which may be NULL, leads into what a fresh run sets aside. It need not exist.
bool hc_is_among_checkpoints(const hc_checkpoint_dir *dir, const char *path);
// For a fresh run: moves an earlier run's checkpoints where -r will not look, and says so.
bool hc_set_checkpoints_aside(const hc_checkpoint_dir *dir);
// For a resumed run: sets aside the checkpoints that would outrank or be overwritten by
// those of the branch that starts at `source`.
bool hc_set_branch_aside(const hc_checkpoint_dir *dir, const hc_checkpoint *source);
// A new folder for a checkpoint that -r must not take, named after the reason.
hc_path hc_path_passed_by(const hc_checkpoint_dir *dir, const char *reason);
// For a -r that has failed: names the folders that it passes by, if there are any.
void hc_log_passed_by(const hc_checkpoint_dir *dir);
// Creates the folder, so that one that cannot be written is found before the first step.
bool hc_checkpoint_dir_create(const hc_checkpoint_dir *dir);
bool hc_remove_checkpoint(const hc_checkpoint_dir *dir, int64_t step);
// Whether any checkpoint is there, sound or not. One that was never committed is none.
bool hc_directory_has_checkpoints(const hc_checkpoint_dir *dir);
// Loads the newest checkpoint that is sound, and says what is wrong with newer ones.
bool hc_load_newest_checkpoint(const hc_checkpoint_dir *dir, hc_checkpoint *checkpoint);

#endif
