// The params of the encoder's column, whose groups are Input, Mask, Code, Dictionary and Recon.
#ifndef HC_LIBRARY_ENCODER_NETWORK_H
#define HC_LIBRARY_ENCODER_NETWORK_H

#include "library/encoder/dictionary.h"

// To decode, the caller gives each code, and its sample needs only a shape unless the dictionary
// preprocesses. To learn, all samples of a call that have one size make one update of the atoms.
typedef enum { HC_ENCODING, HC_DECODING, HC_LEARNING } hc_encoder_task;

typedef struct {
    hc_encoder_task task;
    bool reconstructs;
    hc_shape shape;    // of a batch after padding
    int mask_features; // 0 if it needs no masks
} hc_encoder_network;

bool hc_print_network(const hc_dictionary *dictionary, hc_encoder_network network, hc_buffer *text);

#endif
