// The three passes of a DenseConn, as products of matrices. The weights have a row for each pre
// neuron, and are used as they lie: they are often half of a network, too many for a packed copy.
//
// They run on the column's threads, and no value depends on how threads or ranks divide the work.
#ifndef HC_CONNECTIONS_TRAINABLE_DENSE_PASSES_H
#define HC_CONNECTIONS_TRAINABLE_DENSE_PASSES_H

#include "base/term.h"
#include "column/interface/conn.h"

// A thread's scratch holds a block of so many rows, of HC_MOST_DEPTH values each.
enum { HC_DENSE_ROWS = 48, HC_DENSE_SCRATCH = HC_DENSE_ROWS * HC_MOST_DEPTH };

typedef struct {
    const hc_conn *conn;
    const hc_tensor *scratch; // an array for each thread
    // A view of the pre layer's activity, or the subdomain of its gradient.
    hc_tensor pre;
    hc_box box;
    float scale;
} hc_dense_pass;

// Sets the sums over some stripes of `stripe` pre neurons, by stripe, element and post feature.
void hc_dense_forward(hc_dense_pass pass, int stripe, hc_span stripes, float *sums);
// `post` is the gradient of the whole batch.
void hc_dense_backward_weights(hc_dense_pass pass, const hc_tensor *post, const hc_term *term);
// `transposed` has an array for each post feature, with room for the elements in whole vectors.
void hc_dense_backward_data(hc_dense_pass pass, const hc_tensor *post, const hc_tensor *transposed,
                            bool overwrites);

#endif
