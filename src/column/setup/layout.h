// Chooses the grid of ranks for a column, and says what would work when the one asked for cannot.
#ifndef HC_COLUMN_SETUP_LAYOUT_H
#define HC_COLUMN_SETUP_LAYOUT_H

#include "column/interface/column.h"

// Ranks in the grid and in one I/O block. In a request, 0 or less means that it is not given.
typedef struct {
    hc_place size, cell;
} hc_layout;

// Completes the request for a resolved column. Not collective.
bool hc_choose_layout(const hc_column *column, int ranks, hc_layout *layout);

#endif
