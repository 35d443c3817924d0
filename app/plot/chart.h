// Curves with labelled axes, as SVG.
#ifndef HC_APP_PLOT_CHART_H
#define HC_APP_PLOT_CHART_H

#include "app/plot/curve.h"
#include "base/memory.h"

enum { HC_MOST_CURVES = 8 };

typedef struct {
    const char *title, *x_label, *y_label;
    const hc_curve *curves;
    int count;
    bool is_logarithmic; // in y; what is not positive is then left out
    bool starts_at_zero; // in y
} hc_chart;

// Where a point stands for many, the line is their mean and a band shows their range.
// A failure to grow the buffer leaves its error pending.
void hc_draw_chart(const hc_chart *chart, hc_buffer *svg);

#endif
