// One input's residual for one batch element, under the atoms of a rank's territory.
//
// It is kept as m^2 (x - D a), and is 0 beyond the input's edge, where the weight m^2 is 0 too. So
// a mask and an edge that cuts an atom are the same thing to the kernels. Where the territories of
// several ranks reach a pixel, each has a copy.
#ifndef HC_SOLVER_RESIDUAL_H
#define HC_SOLVER_RESIDUAL_H

#include "mpi/redistribute.h"
#include "solver/colouring.h"
#include "solver/problem.h"

typedef struct {
    const hc_code_input *input;
    const hc_territory *territory;
    hc_box reach; // the pixels that the tensors hold
    hc_tensor values, weights, mask;
    hc_exchange *from_input, *from_mask, *after_colour[HC_MOST_COLOURS];
} hc_residual;

bool hc_residual_allocate(hc_residual *residual, const hc_code_input *input,
                          const hc_territory *territory);
// Once the input and the mask have their memory.
bool hc_residual_connect(hc_residual *residual);

// Both are collective over the slice. The first sets the residual of a code of zeros, for one of
// this rank's batch elements. The second passes on what the blocks of a colour have changed.
void hc_residual_start(hc_residual *residual, int element);
void hc_residual_share(hc_residual *residual, int colour);

// |m (x - D a)|^2, over the pixels that a block answers for.
double hc_residual_squares(const hc_residual *residual, hc_box positions);
// A view of the residual that has the coordinates of the whole input.
hc_field hc_residual_view(const hc_residual *residual);

// The shape of every footprint.
hc_footprint hc_footprint_shape(const hc_residual *residual);

// Points the footprint at the pixels under a position. Returns whether all their weights are 1.
static inline bool hc_footprint_move(hc_footprint *footprint, hc_residual *residual, hc_point at) {
    const hc_axis *axis = residual->input->dictionary->geometry.axis;
    bool is_plain = !residual->input->mask;
    for (int a = 0; a < HC_AXES; a++) {
        int head = hc_head(axis[a], at.at[a]);
        is_plain &=
            head >= 0 && head + axis[a].patch <= residual->input->layer->domain.shape.extent[a];
        at.at[a] = head - residual->reach.origin.at[a];
    }
    int64_t offset = hc_tensor_offset(&residual->values, 0, at.z, at.y, at.x);
    footprint->residual = hc_tensor_write(&residual->values) + offset;
    footprint->weights = hc_tensor_read(&residual->weights) + offset;
    return is_plain;
}

#endif
