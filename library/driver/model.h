// The model of a step's time on a grid, from dry runs of the engine's own set-up and step, and the
// choice of a grid by it. It needs no MPI, opens no file and logs nothing.
#ifndef HC_LIBRARY_DRIVER_MODEL_H
#define HC_LIBRARY_DRIVER_MODEL_H

#include "params/build.h"

// What the model assumes of a rank.
typedef struct {
    int threads;
    double gflops, memory_speed; // of a thread: its peak, and the GB/s at which it streams tensors
    double bandwidth, latency;   // of the network, in GB/s and microseconds
    double message_rate;         // in millions a second
} hc_speeds;

#define HC_USUAL_SPEEDS ((hc_speeds){1, 80, 20, 10, 2, 2})

// A mean step, without validation and output. Each figure is that of the rank that has most of it.
typedef struct {
    double peak_flop, streamed_bytes;       // as in column/interface/profile.h
    double rounds, messages, message_bytes; // these and the next as in hc_traffic
    double halo_bytes, reduction_bytes;
} hc_step_load;

// No part is taken to overlap another.
typedef struct {
    double arithmetic, memory, transfer, latency, total;
} hc_step_seconds;

// The column of the rank at that place, with nothing allocated yet.
hc_column *hc_dry_run_column(hc_column_spec spec, hc_layout layout, hc_place at);
// Fails as that run's set-up would.
bool hc_measure_step(hc_column_spec spec, hc_place size, hc_step_load *load);
hc_step_seconds hc_predicted_seconds(hc_step_load load, hc_speeds speeds);

// Puts first the grids whose fullest rank holds least, which needs no dry run.
bool hc_sort_grids(hc_column_spec spec, hc_list grids);

// hc_complete_layout for the column that the specification has built, where the model chooses the
// grid if the request leaves it open. The choice depends on the CPU's kernels.
bool hc_choose_layout(hc_column_spec spec, const hc_column *column, int ranks, hc_layout *layout);

#endif
