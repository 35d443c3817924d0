// The layers and connections of a resolved column, as a drawing.
#ifndef HC_LIBRARY_DRAWING_GRAPH_H
#define HC_LIBRARY_DRAWING_GRAPH_H

#include "column/interface/column.h"

// Both append. The SVG has the layers one below the other, by phase, and needs no other program.
bool hc_graph_svg(const hc_column *column, hc_buffer *svg);
// For Graphviz.
bool hc_graph_dot(const hc_column *column, hc_buffer *dot);

#endif
