// Moves a sample into a batch element of the encoder's column, and its results out of it.
#ifndef HC_LIBRARY_ENCODER_ELEMENTS_H
#define HC_LIBRARY_ENCODER_ELEMENTS_H

#include "base/error.h"
#include "library/encoder/state.h"

// `index` is the number by which the encoder's caller knows the sample.
typedef bool hc_element_task(const hc_encoder *encoder, hc_encoding *encoding, int element,
                             int index);

// Preprocesses the sample in the input layer. For decoding, it loads the code too.
hc_element_task hc_load_element;
// Adds the reconstruction to those of the earlier shifts.
hc_element_task hc_keep_shifted;
// Visits the results, with the reconstruction in the sample's units.
hc_element_task hc_hand_over;

#endif
