// Moves a layer between the ranks of an I/O block and its root, one band of rows at a time, so
// that the root needs little memory however large the layer is.
#ifndef HC_MPI_TRANSFER_H
#define HC_MPI_TRANSFER_H

#include "mpi/grid.h"

// A band has at most this many values, unless it is a single row.
enum { HC_BAND_VALUES = 1 << 16 };

// Walks one batch element of a box in memory order.
typedef struct {
    hc_box whole, band;
} hc_bands;

hc_bands hc_bands_of(hc_box box, int element);
// Moves to the next band, the first one at the first call. False after the last.
bool hc_next_band(hc_bands *bands);
// The number of values in the largest band.
int64_t hc_band_capacity(hc_box box);

// A rank's subdomain of a domain. With `with_halo`, its halo counts as part of it.
typedef struct {
    const hc_grid *grid;
    hc_domain domain;
    hc_tensor *subdomain;
    bool with_halo;
} hc_spread;

// The box that this rank's block holds.
hc_box hc_spread_window(hc_spread spread);

// Both are collective over the block. `values` is the band without gaps, and used on the root only.
void hc_gather_band(hc_spread spread, hc_box band, float *values);
void hc_scatter_band(hc_spread spread, hc_box band, const float *values);

#endif
