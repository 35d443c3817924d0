// Dictionaries and layers, as grids of enlarged panels with gaps between them.
#ifndef HC_LIBRARY_DRAWING_SHEET_H
#define HC_LIBRARY_DRAWING_SHEET_H

#include "library/drawing/picture.h"
#include "library/frames/statistics.h"

enum { HC_SPREAD_SLICES = -1 };

typedef struct {
    int side;                    // in pixels; panels are enlarged as far as fits into it
    int first_element, elements; // of the batch, as far as it has them
    int slice;                   // the z that is drawn of volumes, or HC_SPREAD_SLICES
} hc_sheet_style;

// The first kernels, which are all unless the picture would be too large for that.
int64_t hc_kernels_drawn(const hc_frames *weights);
// Each kernel at its own contrast, with a volume's slices side by side. `order` has an entry for
// each pre feature, or is NULL for the file's order.
bool hc_draw_kernels(hc_frames *weights, int frame, const hc_use *order, hc_sheet_style style,
                     hc_picture *picture);

typedef struct {
    hc_frames *frames;
    int write;
} hc_layer_view;

// Flat layers stand side by side, with a row for each batch element. Volumes get a row each, with
// evenly spaced slices. Layers of one shape share a contrast for each element.
bool hc_draw_layers(const hc_layer_view *views, int count, hc_sheet_style style,
                    hc_picture *picture);

#endif
