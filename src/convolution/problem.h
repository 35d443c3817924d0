// The terms in which a convolution plan (convolution/plan.h) and its methods are given their work.
#ifndef HC_CONVOLUTION_PROBLEM_H
#define HC_CONVOLUTION_PROBLEM_H

#include "kernels/kernels.h"

typedef enum { HC_FORWARD, HC_BACKWARD_DATA, HC_BACKWARD_WEIGHTS, HC_PASSES } hc_pass;

// The kind says which tensor a job's box lies in. The other tensor is used with its halo.
typedef enum {
    // With a bias and a max-pool. All boxes are of the pooled output, so backward-data adds to the
    // input's halo. The backward passes use the argmax that forward has left.
    HC_CONV_LAYER,
    // Forward computes a box of the output. The backward passes take a box of the input.
    HC_CONV_DICTIONARY,
    // One side is a single pixel that is joined to all of the other, in which the boxes lie. A pass
    // is one product of matrices for the whole batch.
    HC_CONV_MATRIX,
} hc_conv_kind;

typedef struct {
    hc_shape whole; // over all ranks
    hc_box own;     // the part that this plan's tensors hold
    double density; // the share of the values that is expected not to be zero
} hc_conv_side;

typedef struct hc_conv_method hc_conv_method;

typedef struct {
    hc_conv_kind kind;
    hc_geometry geometry;
    hc_conv_side input, output;
    int pool;               // the side of the max-pool's windows; 1 for none
    bool allows_rounding;   // beyond that of plain sums: one that should be 0 may come out as 1e-7
    bool passes[HC_PASSES]; // those that will be run
    // Each of the `weight_sets` batch elements of `weights` is a W. They may be allocated later.
    int weight_sets;
    const hc_tensor *weights, *bias;
    const hc_conv_method *method; // if set, it is taken wherever it applies, whatever it costs
} hc_conv_problem;

// What a plan computes with. `parallel_for` shares 0 .. count - 1 among `threads` threads: in equal
// parts, or if `is_dynamic` in pieces that they take as they become free.
typedef struct {
    const hc_kernels *kernels;
    hc_pool *pool;
    int threads;
    void (*parallel_for)(const void *team, int64_t count, bool is_dynamic, hc_work *work,
                         void *context);
    const void *team;
} hc_conv_resources;

// What a caller must know of the method of a pass.
typedef struct {
    const hc_conv_method *method;
    hc_box whole;        // the box of all of the plan's own part
    bool is_tiled;       // hc_conv_run_tile may be used
    int column_multiple; // a box's x and nx must be multiples of this
    int row_multiple;    // work is wasted unless its y and ny are multiples of this,
    int wanted_rows;     // and some is repeated unless it has so many rows
    uint8_t *argmax;     // of an HC_CONV_LAYER, for each value of the own output, as in hc_argmax
} hc_conv_traits;

typedef struct {
    hc_pass pass;
    hc_box box;                      // counted from the corner of the plan's own part
    const hc_tensor *input, *output; // those that the pass reads
    hc_tensor *result;               // the one that forward or backward-data writes
    float scale;
    // The result counts as 0. For an HC_CONV_LAYER, backward-data never overwrites, and a forward
    // pass that is not tiled always does, with a scale of 1.
    bool overwrites;
    int weight_set;
    // Backward-weights adds to these two for an HC_CONV_LAYER, of which the second may be NULL,
    float *sums, *bias_sums;
    // and otherwise to these, so that a large batch loses no precision. Its input may then have
    // fewer channels than the geometry. With `counts`, each non-zero output is taken as 1.
    double *totals;
    bool counts;
} hc_conv_job;

// A part of a forward or backward-data job, which takes the place of the job's box and tensors.
typedef struct {
    int element, thread;
    hc_field source; // the batch element of the input for forward, else of the output
    hc_slice_box result;
} hc_conv_tile;

#endif
