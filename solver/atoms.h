// The dictionaries of all inputs, in the two forms that the solver uses: a convolution plan for
// each, which correlates a residual with all atoms, and the atoms one by one, for coordinate
// descent.
#ifndef HC_SOLVER_ATOMS_H
#define HC_SOLVER_ATOMS_H

#include "convolution/plan.h"
#include "solver/problem.h"

typedef struct {
    const hc_sparse_problem *problem;
    hc_conv_plan *plans[HC_MOST_CODE_INPUTS];
    hc_point unit;    // a box that is correlated starts at a multiple of this
    hc_shape cell;    // the positions after which the atoms repeat, with the code's features
    int64_t size;     // of a packed atom: its parts for all inputs, and zeros up to whole vectors
    hc_tensor packed; // a row for each neuron of the cell
    int64_t version;  // the sum of the dictionaries' versions when they were packed
} hc_atoms;

// A plan for one batch element of the whole shapes, which computes a position alike on every rank.
hc_conv_plan *hc_plan_correlation(hc_column *column, hc_geometry geometry, hc_shape input,
                                  hc_shape output, const hc_tensor *weights);

bool hc_atoms_allocate(hc_atoms *atoms, const hc_sparse_problem *problem);
// Packs the dictionaries, if they have changed, and says whether they have.
bool hc_atoms_refresh(hc_atoms *atoms);

// Sets `correlations`, which has the box's shape, to D'r for input 0, and adds that of any other.
// The residual has the coordinates of the whole input. Runs on the calling thread.
void hc_correlate_atoms(const hc_atoms *atoms, int input, hc_field residual, hc_box box,
                        float *correlations, int thread);

// The packed atoms of a position.
static inline const float *hc_atoms_at(const hc_atoms *atoms, hc_point at) {
    int64_t pixel = 0;
    for (int a = 0; a < HC_AXES; a++)
        if (atoms->cell.extent[a] > 1)
            pixel = pixel * atoms->cell.extent[a] + at.at[a] % atoms->cell.extent[a];
    return hc_tensor_read(&atoms->packed) + pixel * atoms->cell.nf * atoms->size;
}

#endif
