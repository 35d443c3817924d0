// Takes one resolved column on its grid from start-up to its last checkpoint, for the program and
// for the library's callers alike. This is where output and checkpoints are wired to the timestep.
// All functions are collective over the column's grid.
#ifndef HC_LIBRARY_DRIVER_DRIVER_H
#define HC_LIBRARY_DRIVER_DRIVER_H

#include "io/checkpoint/checkpointer.h"
#include "io/output/folder.h"
#include "library/driver/launch.h"

// The caller sets the first three members, and zeroes the rest.
typedef struct {
    hc_column *column;
    const hc_launch *launch;
    bool may_be_new; // it is one of many runs, which -r starts afresh if it has no checkpoint

    // A dry run, and an instance that had finished before -r, are over as soon as they are opened.
    enum { HC_DRIVER_OVER, HC_DRIVER_AT_TIME_0, HC_DRIVER_RUNNING, HC_DRIVER_FAILED } state;
    hc_checkpoint_dir dir;
    hc_run_locks locks;
    hc_checkpoint source;  // of a resumed run
    hc_buffer params, lua; // the settings in effect
    hc_output_folder *output;
    hc_checkpointer *checkpointer; // NULL, like the output, if the column writes nothing
} hc_driver;

// Brings the column to time 0, or to its checkpoint. Close the driver even if this fails.
bool hc_driver_open(hc_driver *d);
// Takes up to so many steps, or fewer if the column's watch interrupts. If the run is then over,
// writes its last output and checkpoint.
bool hc_driver_advance(hc_driver *d, int64_t steps);
bool hc_driver_checkpoint(hc_driver *d);
// If `ok`, a run that is not over answers pending signals and writes what is still in memory.
// Returns `ok`, unless that fails. Call it before the column is freed.
bool hc_driver_close(hc_driver *d, bool ok);

// Takes the memory and declares the state that a run would. The column cannot step afterwards.
bool hc_allocate_as_for_a_run(hc_column *column, int threads);

#endif
