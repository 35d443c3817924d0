// What others may ask of a SparseCodeLayer.
#ifndef HC_SOLVER_SPARSE_CODE_LAYER_H
#define HC_SOLVER_SPARSE_CODE_LAYER_H

#include "solver/solver.h"

// Of a layer of a resolved column; NULL if it is of another type.
const hc_sparse_problem *hc_problem_of(const hc_layer *layer);
// How its latest solve of each batch element has ended.
const hc_solution *hc_solutions_of(const hc_layer *layer);

#endif
