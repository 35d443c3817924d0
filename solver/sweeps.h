// Passes over the working set, colour by colour. Both are collective over the slice.
#ifndef HC_SOLVER_SWEEPS_H
#define HC_SOLVER_SWEEPS_H

#include "solver/workspace.h"

// The sweeps of coordinate descent that belong to an iteration.
void hc_descend(hc_workspace *space, int iteration);
// Takes the working set's reconstruction from the residuals.
void hc_subtract_code(hc_workspace *space);

#endif
