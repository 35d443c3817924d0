// The encoder: from samples in memory to their codes and reconstructions. It knows nothing of
// files, flags or ranks.
//
// It steps a column of its own with a SparseCodeLayer, so a code has the bytes that a run gives
// it. A sample that the stride does not divide is padded at its far edges, and the padding masked.
#ifndef HC_LIBRARY_ENCODER_ENCODER_H
#define HC_LIBRARY_ENCODER_ENCODER_H

#include "base/error.h"
#include "library/encoder/state.h"

// Encodes samples of any sizes, and visits each. Neighbours of one size are solved as a batch.
bool hc_encode(hc_encoder *encoder, hc_encoding *const *encodings, int count);
// Whether the sample and its mask fit the atoms.
bool hc_check_sample(const hc_dictionary *dictionary, const hc_encoding *encoding);

static inline bool hc_encoder_is_interrupted(const hc_encoder *encoder) {
    return encoder->watch && encoder->watch->is_interrupted;
}

// How many samples of that shape keep the threads busy without taking much memory.
int hc_encoder_batch(const hc_encoder *encoder, hc_shape sample);

void hc_encoder_free(hc_encoder *encoder);
void hc_encoding_free(hc_encoding *encoding);

#endif
