// Takes one resolved column on its grid from start-up to its last checkpoint. This is where output
// and checkpoints are wired to the timestep.
#ifndef HC_APP_DRIVER_H
#define HC_APP_DRIVER_H

#include "app/gate.h"
#include "app/timeline.h"

typedef struct {
    const hc_options *options;
    int threads;
    double time;         // when the program started, on hc_seconds' clock
    bool may_be_unbegun; // one of many runs, which -r starts afresh if it has no checkpoint
    hc_prelude prelude;
    hc_gate *gate;
} hc_start;

// Collective over the column's grid.
bool hc_drive(hc_column *column, hc_start start);
// Takes the memory and declares the state that a run would. The column cannot step afterwards.
bool hc_allocate_as_for_a_run(hc_column *column, int threads);

#endif
