// A method is one way to compute passes of a convolution plan. To add one, define its
// hc_conv_method in a file of methods/, and list it in methods.def.
#ifndef HC_CONVOLUTION_METHOD_H
#define HC_CONVOLUTION_METHOD_H

#include "convolution/reach.h"

#include <math.h>

// The part of a plan that serves one pass.
typedef struct hc_pass_plan {
    const hc_conv_problem *problem;
    hc_conv_resources resources;
    hc_pass pass;
    // Backward-data is a forward pass with the sides exchanged and the geometry reversed. These
    // three describe either pass in that way, but an HC_CONV_LAYER's geometry is never reversed.
    const hc_conv_side *source, *result;
    hc_geometry geometry;

    // The method's `describe` and `set_up` fill these in.
    hc_conv_traits traits;
    int64_t packed_size, scratch_size; // in floats: for each weight set, and for each thread
    int64_t common_size;               // of the scratch that all threads share
    int packed_pieces;                 // that can be packed side by side
    void *state;
    const struct hc_pass_plan *inner; // of a method that hands work on to another

    hc_tensor packed; // an array for each weight set
} hc_pass_plan;

// Both start a cache line, and hold whatever the last pass of any plan has left there.
static inline float *hc_scratch_of(const hc_pass_plan *plan, int thread) {
    return hc_array_at(&plan->resources.arena->of_threads, thread);
}

static inline float *hc_common_scratch(const hc_pass_plan *plan) {
    return hc_array_at(&plan->resources.arena->common, 0);
}

struct hc_conv_method {
    const char *name;
    bool (*applies)(const hc_pass_plan *plan);
    // Rough cycles for one batch element. The first of equally cheap methods is taken.
    double (*cost)(const hc_pass_plan *plan);
    bool (*set_up)(hc_pass_plan *plan); // may be NULL
    // Writes a piece of the packed weights, which start as zeros. Only if `packed_size` is set.
    void (*pack)(const hc_pass_plan *plan, const float *weights, int piece, float *packed,
                 float *scratch);
    // A method has the first if it can work tile by tile, and else or besides the second.
    void (*run_tile)(const hc_pass_plan *plan, const hc_conv_job *job, const hc_conv_tile *tile);
    void (*run)(const hc_pass_plan *plan, const hc_conv_job *job);
    bool overwrites_tiles; // where the job says so; otherwise they are cleared for it
    // Sets the traits that follow from the whole shapes, where their defaults do not do. May be
    // NULL.
    void (*describe)(hc_pass_plan *plan);
    bool calls_epilogue; // from `run`; otherwise the plan does so afterwards
    // As hc_cost_of_part, where a part takes more than its share of `cost`. May be NULL.
    double (*cost_of_part)(const hc_pass_plan *plan, hc_box box);
};

#define METHOD(name) extern const hc_conv_method name;
#include "convolution/methods.def"
#undef METHOD

// The planner's steps for one pass: choosing its method, readying that, and running it.
hc_pass_plan hc_plan_pass(const hc_conv_problem *problem, hc_conv_resources resources,
                          hc_pass pass);
bool hc_set_up_pass(hc_pass_plan *plan);
void hc_run_pass(const hc_pass_plan *plan, const hc_conv_job *job);
// The cycles for a job's box, or for a term's block. The box's nf is the features that are
// computed.
double hc_cost_of_part(const hc_pass_plan *plan, hc_box box);

// The multiplications of a direct forward or backward-data pass, and the cycles that gather needs.
double hc_direct_products(const hc_pass_plan *plan);
double hc_direct_cost(const hc_pass_plan *plan);

// Shares a job among the threads. `work` gets an hc_conv_task, with `details` in it.
typedef struct {
    const hc_pass_plan *plan;
    const hc_conv_job *job;
    const void *details;
} hc_conv_task;

static inline void hc_share_task(hc_conv_task task, int64_t count, bool is_dynamic, hc_work *work) {
    hc_team team = task.plan->resources.team;
    team.parallel_for(team.owner, count, is_dynamic, work, &task);
}

// Work for such a task: calls the job's epilogue, if it has one, on some rows of its box.
hc_work hc_finish_rows;

// Sets to[row * width + column] to from[column * column_stride + row * row_stride].
void hc_pack_matrix(const float *from, int64_t column_stride, int64_t row_stride, int columns,
                    int rows, float *to, int64_t width);
// Packs weights for the gather kernel. A piece is one panel of filters at one pixel of the unit
// cell. With `pixels` above 1, so many neighbours along x become one pixel with all their filters.
void hc_pack_panel(const hc_pass_plan *plan, const float *weights, int piece, int pixels,
                   float *panel);

// For backward-weights of the other kinds than HC_CONV_LAYER. Threads take rows of the job's terms,
// which are cleared if it overwrites, and `add` gets those of one term as a term by themselves.
typedef void hc_add_to_term(const hc_pass_plan *plan, const hc_conv_job *job, const hc_term *term);
void hc_share_rows_of_terms(const hc_pass_plan *plan, const hc_conv_job *job, hc_add_to_term *add);
hc_term hc_rows_of_term(const hc_pass_plan *plan, const hc_conv_job *job, const hc_term *term,
                        hc_span rows);

// The rest is for an HC_CONV_LAYER. A method need not know of max-pools: where it applies only
// without one, methods/pooled.c plans it for the sums before pooling.

// What forward or backward-data reads, and what it writes.
static inline const hc_operand *hc_source_of(const hc_conv_job *job) {
    return job->pass == HC_FORWARD ? &job->x : &job->y;
}

static inline const hc_operand *hc_result_of(const hc_conv_job *job) {
    return job->pass == HC_FORWARD ? &job->y : &job->x;
}

static inline uint8_t *hc_argmax_at(const hc_conv_job *job, int element, hc_point at) {
    return (uint8_t *)hc_operand_at(&job->argmax, element, at);
}

// The cycles of any pass by direct sums at the core's peak, for one batch element: the unit of
// `cost`, with two vectors of products a cycle.
double hc_peak_cycles(const hc_pass_plan *plan);
// The cycles of the panel kernel, whose vectors hold so many features.
double hc_panel_cycles(const hc_pass_plan *plan, int features);

static inline int hc_in_whole_vectors(const hc_pass_plan *plan, int count) {
    return hc_round_up(count, plan->resources.kernels->lanes);
}

// How features are cut into the panels of that kernel.
int hc_panel_count(const hc_pass_plan *plan, int features);
hc_span hc_panel_features(const hc_pass_plan *plan, int features, int panel);

// Takes the first rows of a range of a box's rows that lie in one slice.
hc_box hc_take_rows(hc_box box, int64_t *first, int64_t end);
// The smallest box that holds both.
hc_box hc_box_around(hc_box a, hc_box b);
// One batch element of a box of the job's output.
hc_pooled_gradient hc_gradient_in_box(const hc_pass_plan *plan, const hc_conv_job *job, int element,
                                      hc_box box);

#endif
