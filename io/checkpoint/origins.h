// The files that a run takes its first state from, and what a resumed run needs of them.
#ifndef HC_IO_CHECKPOINT_ORIGINS_H
#define HC_IO_CHECKPOINT_ORIGINS_H

#include "io/checkpoint/directory.h"

// Whether this run resumes, and the initial file lay among the checkpoints that its first start has
// set aside. The file is then not read: the checkpoint has all that came from it.
bool hc_is_superseded(const hc_column *column, const char *path);

// The rest are collective.
// Whether any initial state or weights come from the run's own checkpoint directory.
bool hc_starts_from_own_checkpoint(const hc_checkpoint_dir *dir);
// Before the column is allocated: allows for the files that a fresh run sets aside.
bool hc_review_origins(const hc_checkpoint_dir *dir);
// Loads from initializeFromCheckpointDir, if there is one, what the objects ask for.
bool hc_load_initial_state(hc_column *column);
// Before a checkpoint is loaded: gives the weights that it leaves out their values of time 0.
bool hc_remake_fixed_weights(hc_column *column);

#endif
