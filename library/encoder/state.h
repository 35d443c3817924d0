// An encoder and its samples, as they are kept.
#ifndef HC_LIBRARY_ENCODER_STATE_H
#define HC_LIBRARY_ENCODER_STATE_H

#include "column/step/watch.h"
#include "library/encoder/dictionary.h"
#include "library/encoder/learning.h"
#include "library/encoder/network.h"
#include "solver/solver.h"

// A sample, and what becomes of it. Starts as zeros, and keeps its buffers from one use to the
// next.
typedef struct {
    hc_sample sample; // whole; the dictionary's transform may change it
    hc_tensor mask;   // 0 marks what is unknown; has the sample's features or one, or no values
    hc_removed removed;
    hc_buffer shifted_sum; // of the reconstructions so far

    // Valid while it is visited. The reconstruction has the sample's shape and units.
    hc_tensor code, reconstruction;
    hc_solution solution;
} hc_encoding;

// Gets a sample's results. Runs on many threads at once.
typedef bool hc_encoding_visitor(void *context, int index);

// The caller sets the first group of members, and zeroes the rest. Free it before changing the
// dictionary or the threads.
typedef struct {
    const hc_dictionary *dictionary;
    int threads;
    bool reconstructs;
    hc_encoding_visitor *visit;
    void *context;
    // Above 1, a reconstruction is the mean of so many, with the sample at different offsets within
    // the stride (cycle spinning). At most hc_count_shifts. The code is that of the offset 0.
    int shifts;
    hc_encoder_task task;
    hc_learning *learning; // for that task, in place of the dictionary's atoms
    hc_watch *watch;       // optional; once it has interrupted, no more samples are visited

    int culprit;      // after a failure: the index of the sample that the message is about
    double tolerance; // in effect, once a sample has been encoded
    hc_point offset;  // of the samples in their layer
    hc_encoder_network network;
    hc_column *column; // for the latest samples; its layers follow
    hc_layer *input, *mask, *code, *reconstruction;
} hc_encoder;

#endif
