// The locks by which a live run owns its output folder and its checkpoint directory.
#ifndef HC_IO_CHECKPOINT_LOCKS_H
#define HC_IO_CHECKPOINT_LOCKS_H

#include "base/lock.h"
#include "io/checkpoint/directory.h"

// Rank 0 holds them for all ranks.
typedef struct {
    hc_lock *output, *checkpoints;
} hc_run_locks;

// Locks those of the two folders that exist and are not locked yet. Collective.
bool hc_lock_run(hc_run_locks *locks, const hc_checkpoint_dir *dir);
// Creates the folders, and locks them. Collective.
bool hc_create_and_lock_run(hc_run_locks *locks, const hc_checkpoint_dir *dir);
void hc_unlock_run(hc_run_locks *locks);

#endif
