// What the public functions of an encoder share.
#ifndef HC_LIBRARY_CODES_H
#define HC_LIBRARY_CODES_H

#include "library/encoder/encoder.h"
#include "library/library.h"

struct hypercol_encoder {
    hc_pool pool;
    hc_dictionary dictionary;
    hc_learning learning;
    hc_encoder encoder;
    hc_caller_watch watch;
};

static inline bool hc_check_encoder(const hypercol_encoder *encoder) {
    return encoder || hc_fail("the encoder is NULL");
}

static inline bool hc_check_has_atoms(const hypercol_encoder *encoder) {
    return encoder->learning.has_atoms || hc_fail("the encoder has no atoms until it has learned");
}

#endif
