// Chooses where the grid cuts each layer.
//
// Along an axis, layers of one extent are cut alike, so that a layer can always read another of its
// shape pixel by pixel. Connections add what their `joint` asks for.
#ifndef HC_COLUMN_SETUP_CUTS_H
#define HC_COLUMN_SETUP_CUTS_H

#include "column/interface/column.h"

// Sets the grain and the subdomain of each layer, for the column's grid. Not collective.
bool hc_cut_layers(hc_column *column);

#endif
