// A shortcut for codes whose atoms do not overlap, such as those of a matrix. With the Gram matrix
// G = D'D, the correlations D'r are D'x - G a, which costs a row of G for each active neuron in
// place of a product with each atom. Sweeps use it too.
#ifndef HC_SOLVER_GRAM_H
#define HC_SOLVER_GRAM_H

#include "solver/atoms.h"
#include "solver/working_set.h"

typedef struct {
    const hc_atoms *atoms;
    hc_conv_plan *plan; // NULL where the shortcut does not apply, or does not pay
    hc_tensor matrix;
} hc_gram;

bool hc_gram_allocate(hc_gram *gram, const hc_atoms *atoms);
// After the atoms have changed.
void hc_gram_refresh(hc_gram *gram);
// to = from - G a, at the positions of a block whose working set holds a.
void hc_gram_apply(const hc_gram *gram, const hc_block_set *set, hc_box positions,
                   hc_code_view from, hc_code_view to);

// Its values are NULL if there is none.
static inline hc_matrix hc_gram_rows(const hc_gram *gram) {
    return (hc_matrix){hc_tensor_read(&gram->matrix), gram->matrix.stride_y};
}

#endif
