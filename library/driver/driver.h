// Takes one resolved column on its grid from start-up to its last checkpoint. This is where output
// and checkpoints are wired to the timestep.
#ifndef HC_LIBRARY_DRIVER_DRIVER_H
#define HC_LIBRARY_DRIVER_DRIVER_H

#include "io/checkpoint/shelf.h"
#include "library/driver/gate.h"
#include "library/driver/timeline.h"

typedef struct {
    const hc_options *options;
    int threads;
    double time;         // when the program started, on hc_seconds' clock
    bool may_be_unbegun; // one of many runs, which -r starts afresh if it has no checkpoint
    const char *params_file, *config_file, *log_file; // absolute paths, or NULL
    hc_prelude prelude;
    hc_gate *gate;
} hc_start;

// Fills in the paths, before the working directory changes.
bool hc_start_note_files(hc_start *start, hc_options *options);
// Where the run keeps its checkpoints. If the params file would have it replace those of a run
// with another output folder, that is a folder in its own output. Collective.
bool hc_shelf_of_run(hc_column *column, hc_start start, hc_shelf *shelf);

// Collective over the column's grid.
bool hc_drive(hc_column *column, hc_start start);
// Takes the memory and declares the state that a run would. The column cannot step afterwards.
bool hc_allocate_as_for_a_run(hc_column *column, int threads);

// The same in pieces, for a caller who steps by itself. All but the last are collective.
typedef struct hc_driver hc_driver;

// Brings the column to time 0, or to its checkpoint.
hc_driver *hc_driver_open(hc_column *column, hc_start start);
bool hc_driver_advance(hc_driver *d, int64_t steps);
bool hc_driver_checkpoint(hc_driver *d);
// Before a column is closed early: writes the checkpoint that a signal has asked for, if any.
bool hc_driver_answer_signals(hc_driver *d);
// Once the run is over.
bool hc_driver_finish(hc_driver *d);
// Writes the lines that are still in memory, even after a failure. Returns `ok` unless that fails.
bool hc_driver_flush(hc_driver *d, bool ok);
// Before the column, in whose pool it lives.
void hc_driver_free(hc_driver *d);

#endif
