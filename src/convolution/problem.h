// The terms in which a convolution plan (convolution/plan.h) and its methods are given their work.
#ifndef HC_CONVOLUTION_PROBLEM_H
#define HC_CONVOLUTION_PROBLEM_H

#include "base/team.h"
#include "base/term.h"
#include "kernels/kernels.h"

typedef enum { HC_FORWARD, HC_BACKWARD_DATA, HC_BACKWARD_WEIGHTS, HC_PASSES } hc_pass;

// The kind says where a job's box lies.
typedef enum {
    // A network's layer, of any stride, dilation and max-pool. Each pass gathers a box of its
    // result, in global coordinates. The output is the pooled one, whose pixel x is the largest of
    // the sums x * pool .. (x + 1) * pool - 1. Tap j takes sum i from the input's pixel
    // i * stretch + j * dilation - pad. The backward passes use the argmax that forward has left.
    HC_CONV_LAYER,
    // Forward computes a box of the output, and backward-data one of the input. Boxes are
    // counted from the corner of the plan's own part, and the other tensor is used with its halo.
    HC_CONV_DICTIONARY,
    // One side is a single pixel that is joined to all of the other. A pass is one product of
    // matrices for the whole batch. Only the backward passes exist: that of the data from such an
    // output, and that of the weights for blocks of whole batch elements.
    HC_CONV_MATRIX,
} hc_conv_kind;

typedef struct {
    hc_shape whole; // over all ranks
    hc_box own;     // the part that this rank computes; it may be empty
    double density; // the share of the values that is expected not to be zero
} hc_conv_side;

typedef struct hc_conv_method hc_conv_method;

typedef struct {
    hc_conv_kind kind;
    hc_geometry geometry;
    hc_conv_side input, output;
    hc_point dilation, pool; // of an HC_CONV_LAYER; 1 for none
    hc_shape block;          // the largest of a term, as the traits of backward-weights ask
    bool is_periodic;        // its halos wrap around, and otherwise hold 0 beyond the edges
    bool allows_rounding;    // beyond that of plain sums: one that should be 0 may come out as 1e-7
    bool passes[HC_PASSES];  // those that will be run
    // Each of the `weight_sets` batch elements of `weights` is a W. They may be allocated later.
    int weight_sets;
    const hc_tensor *weights;
    const hc_conv_method *method; // if set, it is taken wherever it applies, whatever it costs
} hc_conv_problem;

#define HC_ONES ((hc_point){.at = {1, 1, 1}})

static inline int hc_pool_places(const hc_conv_problem *problem) {
    return problem->pool.z * problem->pool.y * problem->pool.x;
}

// Memory that a pass needs only while it runs. Plans that never run at once can share it: each
// adds its needs as it is created, and then it is allocated. It starts as {0}.
typedef struct {
    int64_t scratch_size, common_size;
    hc_tensor of_threads, common;
} hc_conv_arena;

// What a plan computes with.
typedef struct {
    const hc_kernels *kernels;
    hc_pool *pool;
    hc_team team;
    hc_conv_arena *arena; // NULL for one of the plan's own
} hc_conv_resources;

// What a caller must know of the method of a pass.
typedef struct {
    const hc_conv_method *method;
    hc_box whole;        // the box of all of the plan's own part
    bool is_tiled;       // hc_conv_run_tile may be used
    int column_multiple; // a box's x and nx must be multiples of this
    int row_multiple;    // work is wasted unless its y and ny are multiples of this,
    int wanted_rows;     // and some is repeated unless it has so many rows

    // The rest depends on the whole shapes alone. The method reads what it would need for a box
    // that is rounded outwards to multiples of `grain`, counted from the layer's origin.
    hc_point grain;
    // For backward-weights: blocks are of the output, start at multiples of `grain`, and should
    // have `least_block` pixels. A term's first filter is a multiple of `filter_multiple`.
    int64_t least_block;
    int filter_multiple;
} hc_conv_traits;

// Values, and the box of the whole side that they are. Their origin is that box's corner.
typedef struct {
    hc_tensor values;
    hc_box box;
} hc_operand;

// These three take a pixel in global coordinates.
static inline int64_t hc_operand_offset(const hc_operand *operand, int element, hc_point at) {
    return hc_offset_in_box(&operand->values, operand->box, element, at);
}

static inline float *hc_operand_at(const hc_operand *operand, int element, hc_point at) {
    return hc_array_at(&operand->values, 0) + hc_operand_offset(operand, element, at);
}

static inline hc_field hc_operand_field(const hc_operand *operand, int element, hc_point corner) {
    return (hc_field){hc_operand_at(operand, element, corner), operand->values.stride_z,
                      operand->values.stride_y};
}

// Gets each pixel of a job's box once, on some thread, when all its features are final.
typedef void hc_epilogue(void *context, hc_box finished, int thread);

typedef struct {
    hc_pass pass;
    hc_box box;
    float scale;
    bool overwrites; // the result counts as 0
    int weight_set;
    // Backward-weights overwrites each term with scale * its block's sums, as rows of W.
    const hc_term *terms;
    int term_count;

    // An HC_CONV_LAYER's two sides, of which forward and backward-data write one. What is read has
    // at least the pixels that a direct sum reaches, and any beyond its box count as 0.
    hc_operand x, y;
    // With a max-pool, the argmax of `y` (see hc_argmax_floats). Forward skips it if it is {0}.
    hc_operand argmax;
    const float *bias;     // for each feature of the result, added before `scale`; may be NULL
    hc_epilogue *epilogue; // may be NULL
    void *epilogue_context;

    // The other kinds' tensors: those that the pass reads, and the one that it writes.
    const hc_tensor *input, *output;
    hc_tensor *result;
    // Their backward-weights reads `x` and `y` instead, for terms whose blocks are of the input,
    // and adds to those unless it overwrites. `x` may have fewer channels than the geometry. With
    // `counts`, each non-zero output is taken as 1.
    bool counts;
} hc_conv_job;

// A part of a forward or backward-data job, which takes the place of the job's box and result.
typedef struct {
    int element, thread;
    hc_field source; // the batch element that is read; an HC_CONV_LAYER reads the job's instead
    hc_slice_box result;
} hc_conv_tile;

#endif
