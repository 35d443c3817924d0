// A dictionary, with all the settings that decide a sample's code.
#ifndef HC_LIBRARY_ENCODER_DICTIONARY_H
#define HC_LIBRARY_ENCODER_DICTIONARY_H

#include "io/source/preprocessing.h"
#include "io/source/sample.h"
#include "kernels/geometry.h"

typedef struct {
    hc_geometry geometry; // from a sample to its code; the filters are the atoms
    bool is_matrix;       // each atom covers the whole sample, so the code has one position
    const float *atoms;   // in the geometry's order

    hc_transform transform; // comes before the preprocessing
    hc_preprocessing preprocessing;
    float input_scale; // multiplies a sample after that; 0 for none

    // As the parameters of a SparseCodeLayer. A negative tolerance, and 0 iterations, leave it its
    // defaults.
    float lambda;
    bool is_signed;
    double tolerance;
    int most_iterations;
} hc_dictionary;

// That of so many atoms which have no stride yet.
hc_geometry hc_atom_geometry(int count, hc_shape atom);
// Refuses atoms that are not finite.
bool hc_check_atoms(const hc_dictionary *dictionary);
// Adds zeros to the atoms where a connection needs larger patches at that stride.
bool hc_set_stride(hc_dictionary *dictionary, hc_point stride, hc_pool *pool);
// Copies so many atoms to another size. What the old ones lack becomes 0.
void hc_resize_atoms(int64_t count, const float *from, hc_shape old, float *to, hc_shape size);

// A sample's shape, with each side raised to a multiple of the stride.
static inline hc_shape hc_padded_shape(const hc_dictionary *dictionary, hc_shape sample) {
    for (int a = 0; a < HC_AXES && !dictionary->is_matrix; a++) {
        int stride = dictionary->geometry.axis[a].stretch;
        sample.extent[a] = hc_round_up(sample.extent[a], stride);
    }
    return sample;
}

// The places that a sample can have within the stride.
static inline int64_t hc_count_shifts(const hc_dictionary *dictionary) {
    return hc_element_size(hc_padded_shape(dictionary, (hc_shape){1, .extent = {1, 1, 1}, 1}));
}

static inline hc_shape hc_code_shape(const hc_dictionary *dictionary, hc_shape sample) {
    hc_shape code = {.nb = 1, .extent = {1, 1, 1}, .nf = dictionary->geometry.filters};
    for (int a = 0; a < HC_AXES && !dictionary->is_matrix; a++) {
        hc_axis axis = dictionary->geometry.axis[a];
        code.extent[a] = hc_ceil_div(sample.extent[a], axis.stretch) * axis.shrink;
    }
    return code;
}

#endif
