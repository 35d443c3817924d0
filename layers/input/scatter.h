// From a sample on the root of an I/O block to the subdomains of the block's ranks.
#ifndef HC_LAYERS_INPUT_SCATTER_H
#define HC_LAYERS_INPUT_SCATTER_H

#include "column/interface/column.h"
#include "io/source/sample.h"
#include "mpi/transfer.h"

// Collective over the block. Only the root has the sample, which covers the block's window, and
// needs hc_band_capacity floats of that window in `band`.
void hc_scatter_sample(const hc_column *column, hc_spread spread, int element,
                       const hc_sample *sample, float *band);

#endif
