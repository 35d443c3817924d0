// How a network of one size covers a sample of another. Along an axis that is longer, windows
// overlap evenly from one end to the other. A shorter one lies in the middle of its only window.
#ifndef HC_APP_PREDICT_WINDOWS_H
#define HC_APP_PREDICT_WINDOWS_H

#include "base/tensor.h"

typedef struct {
    hc_shape input, output; // of the network
    double overlap;         // the least share of a side that neighbours have in common
    bool trims[HC_AXES];    // the network drops pixels at the edges
} hc_windows;

// Whether a window's place tells where its output belongs, for a sample of another size.
bool hc_windows_can_move(const hc_windows *windows);
hc_shape hc_result_shape(const hc_windows *windows, hc_shape sample);
int64_t hc_window_count(const hc_windows *windows, hc_shape sample);
// Where a window starts in the sample; negative if that is padded. Windows count z slowest.
hc_point hc_window_start(const hc_windows *windows, hc_shape sample, int64_t index);

// Joins the outputs of a sample's windows, weighted by Gaussians of an eighth of their sides. It
// holds only as many slices as one window has. Starts as zeros, but for the first three members.
typedef struct {
    const hc_windows *windows;
    void (*take_pixel)(void *context, const float *values); // gets all of the result, in order
    void *context;

    hc_shape slab;  // with one more feature, for the weight
    int done;       // the slices of the result before the slab
    hc_buffer sums; // of the slab
    hc_buffer weights[HC_AXES];
} hc_blend;

// The windows must come in their order.
bool hc_blend_window(hc_blend *blend, hc_shape sample, int64_t index, const float *output);
void hc_blend_free(hc_blend *blend);

#endif
