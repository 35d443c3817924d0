// The gradient through a sparse code, by implicit differentiation.
//
// On its active set S, a code solves D_S' M (x - D_S a) = lambda sign(a), where M holds the squares
// of the mask. Given the gradient g of a loss with respect to a, let v solve D_S' M D_S v = g_S.
// The gradient with respect to x is then u = M D_S v, and that with respect to D is r v' - u a',
// where r = M (x - D a). Conjugate gradients find v, and touch only the active neurons.
#ifndef HC_LIBRARY_ENCODER_GRADIENT_H
#define HC_LIBRARY_ENCODER_GRADIENT_H

#include "library/encoder/dictionary.h"

// The arrays hold one sample after another. The masks and either result may be NULL.
typedef struct {
    const hc_dictionary *dictionary;
    hc_shape shape; // of the samples; nb counts them
    hc_numbers samples;
    const float *masks, *codes, *of_codes;
    int mask_features, threads;
    double damping;               // times an atom's squared norm, is added to the diagonal
    float *of_samples, *of_atoms; // the latter is padded as the dictionary is, and is added to
} hc_code_gradients;

// The results do not depend on the threads.
bool hc_find_code_gradients(const hc_code_gradients *job);

#endif
