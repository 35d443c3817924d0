// What the sparse-code solver is asked (solver/solver.h).
#ifndef HC_SOLVER_PROBLEM_H
#define HC_SOLVER_PROBLEM_H

#include "column/interface/layer.h"
#include "column/interface/weights.h"

enum { HC_MOST_CODE_INPUTS = 16 };

typedef struct {
    const hc_layer *layer;
    const hc_layer *mask;         // NULL, or with the layer's pixels, and its features or one
    const hc_weights *dictionary; // from the code to a layer of this shape, whole on each rank
} hc_code_input;

typedef struct {
    hc_layer *code;
    hc_code_input inputs[HC_MOST_CODE_INPUTS];
    int input_count;
    float lambda;
    bool is_signed, starts_warm;
    double tolerance;
    int most_iterations;
} hc_sparse_problem;

// How one batch element's solve has ended. The energy is NaN if an input or an atom was not finite.
typedef struct {
    double energy;
    double gap; // (E - B) / E, where B is a lower bound on the minimum; NaN if interrupted
    double iterations, active_share;
} hc_solution;

#endif
