// What a column would cost on a grid, found by a dry run of the engine's own set-up and timestep.
// It needs no MPI, opens no file, logs nothing, and may measure more memory than there is.
#ifndef HC_APP_MEASURE_H
#define HC_APP_MEASURE_H

#include "library/driver/model.h"

// The layout is complete, as hc_choose_layout leaves it. Each fails as that run's set-up would.

// The column as rank 0 would have allocated it. It cannot step.
hc_column *hc_measured_column(hc_column_spec spec, hc_layout layout, int threads);
// The memory of rank 0, which needs most. Buffers that depend on the input files are not in it.
bool hc_measure_memory(hc_column_spec spec, hc_layout layout, int threads, int64_t *bytes);
// The files of a checkpoint, in all I/O blocks together.
bool hc_measure_checkpoint_files(hc_column_spec spec, hc_layout layout, int64_t *files);

// The bytes of the activities and potentials on this rank, for a column that has its grid.
double hc_memory_of_layers(const hc_column *column);
// Collective over the real grid of a column that has been built from the specification. Refuses it
// if the ranks of any node need more memory than that has.
bool hc_check_memory(hc_column_spec spec, const hc_column *column, int threads);

#endif
