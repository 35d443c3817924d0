// The files that a run takes its first state from, and what a resumed run needs of them.
#ifndef HC_IO_CHECKPOINT_ORIGINS_H
#define HC_IO_CHECKPOINT_ORIGINS_H

#include "io/checkpoint/shelf.h"

// Whether this run resumes, and the file was on the shelf that its first start has set aside. It
// is then not read: the checkpoint has all that came from it.
bool hc_is_superseded(const hc_column *column, const char *path);

// The rest are collective.
bool hc_starts_from_shelf(const hc_shelf *shelf);
// Before the column is allocated: allows for the files that a fresh run moves with the shelf.
bool hc_review_origins(const hc_shelf *shelf);
// Loads from initializeFromCheckpointDir, if there is one, what the objects ask for.
bool hc_load_initial_state(hc_column *column);
// Before a checkpoint is loaded: gives the weights that it leaves out their values of time 0.
bool hc_remake_fixed_weights(hc_column *column);

#endif
