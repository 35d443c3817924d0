// Finds the newest weights that a run has stored, in its checkpoints and its output.
#ifndef HC_APP_ENCODE_LATEST_H
#define HC_APP_ENCODE_LATEST_H

#include "base/path.h"
#include "column/interface/conn.h"
#include "io/checkpoint/inspect.h"

typedef struct {
    hc_path file; // its last frame is meant
    double time;
} hc_stored_weights;

// `folder` is a checkpoint or an output folder, whose printed params `conn` was built from. A
// damaged checkpoint of a run is passed over with a warning.
bool hc_find_latest_weights(const char *folder, const hc_conn *conn, hc_stored_weights *latest);
// That folder itself, or the run's newest sound checkpoint. Without an error if it has none.
bool hc_find_checkpoint_of(const char *folder, const hc_column *run, hc_checkpoint *checkpoint);
bool hc_is_checkpoint(const char *folder);
// The folder with printed params that a user means: this one, the newest sound checkpoint that lies
// in it, or a project's `output`. Empty if there is none.
hc_path hc_find_run(const char *folder);

#endif
