// Kernels for coordinate descent on |m (x - D a)|^2 / 2 + lambda |a|_1, at one position of a code.
// The residual is kept as m^2 (x - D a), whose product with an atom is the negative gradient.
#ifndef HC_KERNELS_SPARSE_CODE_INTERFACE_H
#define HC_KERNELS_SPARSE_CODE_INTERFACE_H

#include "kernels/convolution/interface.h"

// A packed atom is padded with zeros to a multiple of so many vectors.
enum { HC_ATOM_VECTORS = 4 };
// Of so many features in a row, find_violators lists at most one for each lane.
enum { HC_VIOLATOR_GROUP = 128 };

// A neuron of the working set.
typedef struct {
    int feature;
    float value;
    float step; // 1 / |m atom|^2; 0 has the next sweep work it out
} hc_coordinate;

// A neuron at 0 that would lower the energy, since its correlation with the residual exceeds
// lambda.
typedef struct {
    int feature;
    float correlation; // its magnitude, in a signed code
} hc_violator;

// The part of one input that lies under an atom: slices x rows runs of values.
typedef struct {
    float *residual;
    const float *weights; // m^2, and 0 beyond the input's edge; laid out like the residual
    int slices, rows, run;
    int64_t stride_z, stride_y;
} hc_footprint;

// A position of the code. Each of its atoms holds its values for all inputs, one after the other.
typedef struct {
    const hc_footprint *footprints;
    int inputs;
    bool is_weighted; // otherwise all its weights are 1, and are not read
    const float *atoms;
    int64_t atom_size; // with the padding
    hc_matrix gram;    // the products of all pairs of atoms, if they are known
    float *scratch;    // room for two atoms, whose padding stays zero
} hc_code_position;

typedef struct {
    float lambda;
    bool is_signed;
    int sweeps;
    const float *relaxations; // for each sweep, the factor of its steps: between 0 and 2
} hc_descent_rule;

typedef struct {
    // Updates each coordinate in turn, and the residual with it. Those that stay at 0, and are not
    // about to leave it, may drop out of the set. Returns how many are left.
    int (*descend)(const hc_code_position *position, const hc_descent_rule *rule,
                   hc_coordinate *set, int count);
    // Takes the coordinates' atoms, times their values, from the residual.
    void (*subtract)(const hc_code_position *position, const hc_coordinate *set, int count);
    // Takes their rows of the Gram matrix, times their values, from a position's correlations.
    void (*subtract_gram_rows)(int features, hc_matrix gram, const hc_coordinate *set, int count,
                               float *correlations);
    // Lists strong violators among a position's correlations, and always the strongest. Returns how
    // many; `found` has room for `features`.
    int (*find_violators)(int features, const float *correlations, const hc_descent_rule *rule,
                          hc_violator *found);
} hc_sparse_code_kernels;

#endif
