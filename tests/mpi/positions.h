// A walk over every value of a box, and a layer whose values tell where they are.
#ifndef HC_TESTS_MPI_POSITIONS_H
#define HC_TESTS_MPI_POSITIONS_H

#include "mpi/grid.h"

// Of one value, in the whole layer.
typedef struct {
    int element, feature;
    hc_point point;
} coordinates;

// The position of a box's value, counted in memory order.
static inline coordinates position_in(hc_box box, int64_t index) {
    coordinates p = {.feature = (int)(index % box.shape.nf)};
    index /= box.shape.nf;
    for (int axis = HC_X; axis >= HC_Z; axis--) {
        p.point.at[axis] = box.origin.at[axis] + (int)(index % box.shape.extent[axis]);
        index /= box.shape.extent[axis];
    }
    p.element = box.first_element + (int)index;
    return p;
}

// The inverse of position_in.
static inline int64_t index_in(hc_box box, coordinates p) {
    int64_t index = p.element - box.first_element;
    for (int axis = HC_Z; axis <= HC_X; axis++)
        index = index * box.shape.extent[axis] + p.point.at[axis] - box.origin.at[axis];
    return index * box.shape.nf + p.feature;
}

static inline bool is_in(hc_box box, coordinates p) {
    for (int axis = 0; axis < HC_AXES; axis++) {
        int offset = p.point.at[axis] - box.origin.at[axis];
        if (offset < 0 || offset >= box.shape.extent[axis])
            return false;
    }
    return p.element >= box.first_element && p.element < box.first_element + box.shape.nb;
}

// Positive, exact as a float, and different at each position of `whole`.
static inline float label(hc_box whole, coordinates p) {
    return (float)(1 + index_in(whole, p));
}

// Where a tensor that holds the box `own` keeps a position, which may lie in its halo.
static inline float *value_at(hc_tensor *tensor, hc_box own, coordinates p) {
    int64_t offset =
        hc_tensor_offset(tensor, p.element - own.first_element, p.point.z - own.origin.z,
                         p.point.y - own.origin.y, p.point.x - own.origin.x);
    return hc_tensor_write(tensor) + offset + p.feature;
}

#endif
