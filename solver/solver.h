// The sparse-code solver. For each batch element it minimises, over the code a,
//
//     E(a) = sum over inputs i of |m_i (x_i - D_i a)|^2 / 2 + lambda |a|_1
//
// by coordinate descent on a working set. An iteration correlates the residual with all atoms,
// which bounds the minimum from below and shows which neurons should join the set. It then sweeps
// the set a few times. No update raises the energy. A code's bytes depend only on its own inputs,
// the dictionaries and the kernel set (solver/colouring.h says how).
#ifndef HC_SOLVER_SOLVER_H
#define HC_SOLVER_SOLVER_H

#include "solver/problem.h"

typedef struct hc_solver hc_solver;

// While the column allocates. The solver lives in the column's pool, and keeps the problem's
// address.
hc_solver *hc_solver_create(const hc_sparse_problem *problem);
// Once all layers have their memory. Not collective.
bool hc_solver_connect(hc_solver *solver);
// Collective over the slice. Sets this rank's part of the code, and a solution for each of its
// batch elements.
void hc_solve(hc_solver *solver, hc_tensor *code, hc_solution *solutions);

#endif
