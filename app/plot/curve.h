// A series of any length, boiled down to as many points as a chart can show.
#ifndef HC_APP_PLOT_CURVE_H
#define HC_APP_PLOT_CURVE_H

#include "base/common.h"

enum { HC_CURVE_BINS = 512 };

typedef struct {
    double x, y; // means
    double low, high;
    int64_t count;
} hc_bin;

// Starts as zeros.
typedef struct {
    const char *name;
    char x_name[64], y_name[64]; // the columns that it was read from
    double origin, bin_width, last_x, last_y;
    int64_t not_finite; // points that were left out
    hc_bin bins[HC_CURVE_BINS];
} hc_curve;

void hc_curve_add(hc_curve *curve, double x, double y);

typedef struct {
    const char *column; // NULL for the file's main one
    double from, to;    // along x
    bool may_be_growing;
    double period; // if not 0, only the rows whose x is a multiple of it
} hc_curve_request;

// Adds the rows of a probe's file or of a trainer's log, against time or step.
bool hc_curve_read(hc_curve *curve, const char *path, hc_curve_request request);

#endif
