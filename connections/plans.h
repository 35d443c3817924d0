// Convolution plans for a column's weights, which run on the engine's threads.
#ifndef HC_CONNECTIONS_PLANS_H
#define HC_CONNECTIONS_PLANS_H

#include "column/interface/weights.h"
#include "convolution/plan.h"

// The problem in which a HyPerConn's weights are a dictionary: its pre layer is the output and its
// post layer the input. They must be shared, or join a broadcast layer. No pass is chosen yet.
hc_conv_problem hc_dictionary_problem(const hc_weights *weights);
// A dense side of which this rank has its subdomain.
hc_conv_side hc_side_of(const hc_column *column, hc_domain layer);
// NULL if it fails.
hc_conv_plan *hc_column_plan(hc_column *column, const hc_conv_problem *problem);
// In a dry run, charges the job's arithmetic to the object whose turn it is.
void hc_count_job(const hc_column *column, const hc_conv_plan *plan, const hc_conv_job *job);

#endif
