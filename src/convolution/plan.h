// Convolutions: describe a problem, have it planned once, and run the plan many times.
//
// With the geometry and the order of weights W of kernels/geometry.h, the three passes are
//   forward           output += scale * W input
//   backward-data     input += scale * W' output, which is the transposed convolution
//   backward-weights  sums += scale * output input', summed over pixels and batch elements
// For a dictionary D, the output is the code a and the input is the picture r. So D a is
// backward-data, D'r is forward, and Hebb's rule is backward-weights.
//
// The planner gives each pass the cheapest method that applies (convolution/method.h). It looks at
// the whole shapes alone, so all ranks choose alike. No result depends on the number of threads.
#ifndef HC_CONVOLUTION_PLAN_H
#define HC_CONVOLUTION_PLAN_H

#include "convolution/reach.h"

typedef struct hc_conv_plan hc_conv_plan;

// The method that a plan would use for the pass, and the traits that follow from the whole shapes.
hc_conv_traits hc_conv_choose(const hc_conv_problem *problem, const hc_kernels *kernels,
                              hc_pass pass);
// Takes packed weights and scratch from the pool. Returns NULL if that fails.
hc_conv_plan *hc_conv_plan_create(const hc_conv_problem *problem, hc_conv_resources resources);
bool hc_conv_arena_allocate(hc_conv_arena *arena, hc_pool *pool, int threads);
const hc_conv_traits *hc_conv_traits_of(const hc_conv_plan *plan, hc_pass pass);
// Packs the weights, unless `version` is that of the last call. Call it before running the plan.
void hc_conv_pack(hc_conv_plan *plan, int64_t version);

// What a core could do at its peak in the time of the job's arithmetic, by the method's own cost.
double hc_conv_peak_flop(const hc_conv_plan *plan, const hc_conv_job *job);

// Runs a job on the plan's threads.
void hc_conv_run(const hc_conv_plan *plan, const hc_conv_job *job);
// Runs a tile on the calling thread. Threads of different numbers may call it at the same time.
void hc_conv_run_tile(const hc_conv_plan *plan, const hc_conv_job *job, const hc_conv_tile *tile);

#endif
