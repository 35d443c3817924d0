// The model of a step's time on a grid, from dry runs of the engine's own set-up and step, and the
// choice of a grid by it. It needs no MPI, opens no file and logs nothing.
#ifndef HC_LIBRARY_DRIVER_MODEL_H
#define HC_LIBRARY_DRIVER_MODEL_H

#include "params/build.h"

// What the model assumes of a rank, in GB/s and GFLOP/s.
enum { HC_USUAL_BANDWIDTH = 10, HC_USUAL_SPEED = 50 };

// A mean step, without validation and output. The arithmetic is that of rank 0, which has the
// largest parts, and the bytes those of a rank in the middle of the grid, which sends most.
typedef struct {
    double flop, halo_bytes, reduction_bytes;
} hc_step_load;

// The column of the rank at that place, with nothing allocated yet.
hc_column *hc_dry_run_column(hc_column_spec spec, hc_layout layout, hc_place at);
// Fails as that run's set-up would.
bool hc_measure_step(hc_column_spec spec, hc_place size, hc_step_load *load);
double hc_predicted_seconds(hc_step_load load, double bandwidth);

// hc_complete_layout for the column that the specification has built, where the model chooses the
// grid if the request leaves it open. All ranks come to the same answer.
bool hc_choose_layout(hc_column_spec spec, const hc_column *column, int ranks, hc_layout *layout);

#endif
