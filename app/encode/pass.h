// One pass of the encoder over a data set, on any number of ranks.
//
// In each round every rank reads and encodes a batch of its own, and rank 0 takes the results in
// the order of the samples. So memory does not grow with their number, only rank 0 writes, and the
// files do not depend on ranks or threads.
#ifndef HC_APP_ENCODE_PASS_H
#define HC_APP_ENCODE_PASS_H

#include "app/encode/code_file.h"
#include "app/encode/reconstruction.h"
#include "app/encode/score.h"
#include "library/encoder/dictionary.h"
#include "library/encoder/pooling.h"

// The files are open on rank 0 alone, but all ranks know their paths and shapes.
typedef struct {
    hc_comm comm;
    int threads, shifts; // as in hc_encoder
    hc_dictionary dictionary;
    hc_data data, masks, references; // the last two need not be open
    bool compares_with_data;         // the references are the samples, which count where known
    hc_shape largest;                // of the samples, on each axis
    hc_code_pooling pooling;
    hc_code_file codes;                 // if it has a path
    hc_reconstructions reconstructions; // likewise
} hc_encoding_pass;

// Collective. Rank 0 gets the score.
bool hc_run_encoding_pass(hc_encoding_pass *pass, hc_score *score);
// False, with an error, if one is pending or a signal has asked this process to stop.
bool hc_may_go_on(void);

#endif
