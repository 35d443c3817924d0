// The working set: the neurons of one batch element's code that coordinate descent updates. All
// others are 0. It is stored by block (solver/colouring.h), and within a block by position.
#ifndef HC_SOLVER_WORKING_SET_H
#define HC_SOLVER_WORKING_SET_H

#include "kernels/kernels.h"
#include "solver/colouring.h"

// A position that has neurons in the set.
typedef struct {
    hc_point at;      // in the whole code
    int first, count; // among its block's coordinates
} hc_site;

typedef struct {
    hc_site *sites; // in memory order
    int site_count;
    hc_coordinate *coordinates;
} hc_block_set;

// So many sets, each with room for all neurons of a block.
hc_block_set *hc_block_sets_create(hc_pool *pool, const hc_colouring *colouring, int64_t count);

// A value for each neuron of a box of the code, without gaps along x.
typedef struct {
    float *values; // those of `origin`
    hc_point origin;
    int64_t stride_z, stride_y;
} hc_code_view;

static inline float *hc_code_at(hc_code_view view, hc_point at, int features) {
    return view.values + (at.z - view.origin.z) * view.stride_z +
           (at.y - view.origin.y) * view.stride_y + (int64_t)(at.x - view.origin.x) * features;
}

// Both are for the block with these positions.
void hc_block_set_load(hc_block_set *set, hc_box positions, hc_code_view code);
void hc_block_set_store(const hc_block_set *set, hc_box positions, hc_code_view code);

// What the duality gap needs of the code a and the correlations g = D'r.
typedef struct {
    double magnitudes, alignment; // |a|_1 and <a, g>
    int64_t active;
    float strongest; // of all g, or |g| in a signed code; but at least lambda
} hc_code_sums;

typedef struct {
    const hc_sparse_code_kernels *kernels;
    const hc_descent_rule *rule;
    hc_block_set *spare;    // for one block
    hc_violator *violators; // for one position
} hc_selection_tools;

// Makes the set anew from the block's active neurons and the strongest violators at each position.
// It spoils the correlations.
hc_code_sums hc_block_set_select(hc_block_set *set, hc_box positions, hc_code_view correlations,
                                 const hc_selection_tools *tools);

#endif
