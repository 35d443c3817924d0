// Gather by Winograd's method along y, for patches of any size and stride.
//
// The rows of a window fall into one filter for each phase of the stride, and each filter into
// groups of 3 or 4 taps. A group gives a strip of 4 output rows from 6 or 7 products, its points,
// in place of 12 or 16. Strips start at multiples of 4.
#ifndef HC_KERNELS_STRIPS_H
#define HC_KERNELS_STRIPS_H

#include "kernels/geometry.h"

enum { HC_STRIP_ROWS = 4, HC_MOST_STRIP_TAPS = 4, HC_MOST_POINTS = 7, HC_STRIP_PIXELS = 48 };

typedef struct {
    hc_geometry window; // the reverse of the connection's geometry
    int taps, groups, points;
    float input[HC_MOST_POINTS][HC_MOST_POINTS], output[HC_STRIP_ROWS][HC_MOST_POINTS];
    float weight[HC_MOST_POINTS][HC_MOST_STRIP_TAPS];
} hc_strips;

// False if the geometry has too little to gain.
bool hc_plan_strips(const hc_geometry *geometry, hc_strips *plan);

// The rows that one point's window has in each slice.
static inline int hc_strip_window_rows(const hc_strips *plan) {
    return plan->groups * plan->window.axis[HC_Y].stretch;
}

#endif
