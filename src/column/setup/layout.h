// Completes and checks the grid of ranks that a run asks for.
#ifndef HC_COLUMN_SETUP_LAYOUT_H
#define HC_COLUMN_SETUP_LAYOUT_H

#include "base/path.h"
#include "column/interface/column.h"

// Ranks in the grid and in one I/O block. In a request, 0 or less means that it is not given.
typedef struct {
    hc_place size, cell;
} hc_layout;

// Each takes a resolved column, and none is collective.

// Whether the request names neither rows nor columns, and no grid of them divides every layer.
bool hc_grid_is_open(const hc_column *column, int ranks, hc_place request);
// The grids (of hc_place) of exactly so many ranks that agree with the request, less those with
// more parts along an axis than any layer has pixels, unless that leaves none.
bool hc_list_grids(const hc_column *column, int ranks, hc_layout request, hc_pool *pool,
                   hc_list *grids);
// Fills in what the request leaves out, by PetaVision's rule.
bool hc_complete_layout(const hc_column *column, int ranks, hc_layout *layout);

// The flags that ask for a grid.
hc_path hc_layout_flags(hc_place size);

#endif
