// A method is one way to compute passes of a convolution plan. To add one, define its
// hc_conv_method in a file of methods/, and list it in methods.def.
#ifndef HC_CONVOLUTION_METHOD_H
#define HC_CONVOLUTION_METHOD_H

#include "convolution/problem.h"

#include <math.h>

// The part of a plan that serves one pass.
typedef struct {
    const hc_conv_problem *problem;
    hc_conv_resources resources;
    hc_pass pass;
    // Backward-data is a forward pass with the sides exchanged and the geometry reversed. These
    // three describe either pass in that way.
    const hc_conv_side *source, *result;
    hc_geometry geometry;

    // The method's `set_up` fills these in.
    hc_conv_traits traits;
    int64_t packed_size, scratch_size; // in floats: for each weight set, and for each thread
    int packed_pieces;                 // that can be packed side by side
    void *state;

    hc_tensor packed, scratch; // an array for each weight set, and for each thread
} hc_pass_plan;

struct hc_conv_method {
    const char *name;
    bool (*applies)(const hc_pass_plan *plan);
    // Rough cycles for one batch element. The first of equally cheap methods is taken.
    double (*cost)(const hc_pass_plan *plan);
    bool (*set_up)(hc_pass_plan *plan); // may be NULL
    // Writes a piece of the packed weights, which start as zeros. Only if `packed_size` is set.
    void (*pack)(const hc_pass_plan *plan, const float *weights, int piece, float *packed,
                 float *scratch);
    // A method has one of these: the first if it can work tile by tile, else the second.
    void (*run_tile)(const hc_pass_plan *plan, const hc_conv_job *job, const hc_conv_tile *tile);
    void (*run)(const hc_pass_plan *plan, const hc_conv_job *job);
    bool overwrites_tiles; // where the job says so; otherwise they are cleared for it
};

#define METHOD(name) extern const hc_conv_method name;
#include "convolution/methods.def"
#undef METHOD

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
    task.plan->resources.parallel_for(task.plan->resources.team, count, is_dynamic, work, &task);
}

// Packs weights for the gather kernel. A piece is one panel of filters at one pixel of the unit
// cell. With `pixels` above 1, so many neighbours along x become one pixel with all their filters.
void hc_pack_panel(const hc_pass_plan *plan, const float *weights, int piece, int pixels,
                   float *panel);
// For methods that read the weights of each source value together. Those are the problem's own for
// backward-data, and for forward a transposed copy, which the first two make.
bool hc_set_up_transposed(hc_pass_plan *plan);
void hc_pack_transposed(const hc_pass_plan *plan, const float *weights, int piece, float *packed,
                        float *scratch);
const float *hc_weights_by_source(const hc_pass_plan *plan, int set);

// Adds sums to totals, and clears them.
void hc_bank_sums(int64_t count, float *sums, double *totals);

// For an HC_CONV_LAYER: a batch element of its tensors, as seen from a pixel of the pooled output.
hc_argmax hc_argmax_from(const hc_pass_plan *plan, int element, hc_point corner);
hc_field hc_input_from(const hc_pass_plan *plan, const hc_tensor *input, int element,
                       hc_point corner);
hc_pooled_gradient hc_gradient_in_box(const hc_pass_plan *plan, const hc_conv_job *job,
                                      int element);

#endif
