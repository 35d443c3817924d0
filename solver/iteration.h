// The solve of one batch element.
#ifndef HC_SOLVER_ITERATION_H
#define HC_SOLVER_ITERATION_H

#include "solver/workspace.h"

// Collective over the slice. `element` counts among this rank's.
hc_solution hc_solve_element(hc_workspace *space, int element, hc_tensor *code);

#endif
