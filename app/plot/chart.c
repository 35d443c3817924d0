#include "app/plot/chart.h"

#include "library/drawing/markup.h"

#include <math.h>

enum { WIDTH = 560, LEFT = 72, RIGHT = WIDTH - 24, TOP = 36, BOTTOM = 286, LEGEND = BOTTOM + 62 };
enum { LINE_HEIGHT = 18, MOST_DOTS = 40 };

// Okabe and Ito's colours, which colour-blind readers can tell apart.
static const char *const colours[HC_MOST_CURVES] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                                    "#e69f00", "#56b4e9", "#000000", "#888888"};

typedef struct {
    double low, high, step; // of the logarithm, if it is logarithmic
    bool is_logarithmic;
    int from, to; // in pixels
} axis;

static double measure(const axis *a, double value) {
    return a->is_logarithmic ? log10(value) : value;
}

static void include(axis *a, double value) {
    if (isfinite(measure(a, value))) {
        a->low = fmin(a->low, measure(a, value));
        a->high = fmax(a->high, measure(a, value));
    }
}

// Ticks are 1, 2 or 5 times a power of ten apart.
static void choose_ticks(axis *a, bool ends_on_ticks) {
    if (a->low > a->high)
        a->low = a->high = 0;
    if (a->high - a->low <= 1e-6 * fabs(a->high)) {
        double margin = a->high == 0 ? 1 : fabs(a->high) / 10;
        a->low -= a->low == 0 ? 0 : margin;
        a->high += margin;
    }
    double least = a->high / 7 - a->low / 7, power = pow(10, floor(log10(least)));
    a->step = power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
    if (a->is_logarithmic)
        a->step = fmax(1, a->step);
    if (ends_on_ticks) {
        a->low = floor(a->low / a->step) * a->step;
        a->high = ceil(a->high / a->step) * a->step;
    }
}

static double place(const axis *a, double measured) {
    double share = (measured - a->low) / (a->high - a->low);
    return a->from + fmin(1, fmax(0, share)) * (a->to - a->from);
}

static void draw_ticks(const axis *a, bool is_upright, hc_buffer *svg) {
    double first = ceil(a->low / a->step - 1e-9);
    for (int i = 0; i < 12 && (first + i) * a->step <= a->high + 1e-9 * a->step; i++) {
        double tick = (first + i) * a->step + 0.0, at = place(a, tick); // + 0.0 mends -0
        if (is_upright)
            hc_markup(svg,
                      "<path d='M%d %.1fH%d' stroke='#e4e7eb'/>"
                      "<text x='%d' y='%.1f' text-anchor='end'>%g</text>\n",
                      LEFT, at, RIGHT, LEFT - 6, at + 4, a->is_logarithmic ? pow(10, tick) : tick);
        else
            hc_markup(svg,
                      "<path d='M%.1f %dv5' stroke='#7b8794'/>"
                      "<text x='%.1f' y='%d' text-anchor='middle'>%.9g</text>\n",
                      at, BOTTOM, at, BOTTOM + 19, tick);
    }
}

static void add_point(const axis *x, const axis *y, double at, double value, hc_buffer *svg) {
    hc_markup(svg, "%.1f,%.1f ", place(x, at), place(y, measure(y, value)));
}

static void draw_curve(const hc_curve *curve, const char *colour, const axis *x, const axis *y,
                       hc_buffer *svg) {
    const hc_bin *shown[HC_CURVE_BINS];
    int count = 0;
    for (const hc_bin *bin = curve->bins; bin < curve->bins + HC_CURVE_BINS; bin++)
        if (bin->count > 0 && isfinite(measure(y, bin->y)))
            shown[count++] = bin;
    hc_markup(svg, "<polygon fill='%s' opacity='.18' points='", colour);
    for (int i = 0; i < count; i++)
        add_point(x, y, shown[i]->x, shown[i]->high, svg);
    for (int i = count - 1; i >= 0; i--)
        add_point(x, y, shown[i]->x, shown[i]->low, svg);
    hc_markup(svg,
              "'/>\n<polyline fill='none' stroke='%s' stroke-width='1.5' "
              "stroke-linejoin='round' points='",
              colour);
    for (int i = 0; i < count; i++)
        add_point(x, y, shown[i]->x, shown[i]->y, svg);
    hc_markup(svg, "'/>\n");
    for (int i = 0; count <= MOST_DOTS && i < count; i++)
        hc_markup(svg, "<circle cx='%.1f' cy='%.1f' r='3' fill='%s'/>\n", place(x, shown[i]->x),
                  place(y, measure(y, shown[i]->y)), colour);
}

static bool has_legend(const hc_chart *chart) {
    return chart->count > 1 || chart->curves->not_finite > 0;
}

static void draw_legend(const hc_chart *chart, hc_buffer *svg) {
    for (int i = 0; i < chart->count; i++) {
        const hc_curve *curve = &chart->curves[i];
        int y = LEGEND + i * LINE_HEIGHT;
        hc_markup(svg, "<path d='M%d %dh20' stroke='%s' stroke-width='3'/><text x='%d' y='%d'>%s",
                  LEFT, y - 4, colours[i], LEFT + 28, y,
                  curve->name ? curve->name : chart->y_label);
        if (curve->not_finite > 0)
            hc_markup(svg, " (%.0f values are not finite, and not drawn)",
                      (double)curve->not_finite);
        hc_markup(svg, "</text>\n");
    }
}

static void fit_axes(const hc_chart *chart, axis *x, axis *y) {
    *x = (axis){INFINITY, -INFINITY, .from = LEFT, .to = RIGHT};
    *y = (axis){INFINITY, -INFINITY, 0, chart->is_logarithmic, BOTTOM, TOP};
    if (chart->starts_at_zero)
        include(y, 0);
    for (const hc_curve *curve = chart->curves; curve < chart->curves + chart->count; curve++)
        for (const hc_bin *bin = curve->bins; bin < curve->bins + HC_CURVE_BINS; bin++)
            if (bin->count > 0) {
                include(x, curve->origin);
                include(x, curve->last_x);
                include(y, bin->low);
                include(y, bin->y);
                include(y, bin->high);
            }
    choose_ticks(x, false);
    choose_ticks(y, true);
}

void hc_draw_chart(const hc_chart *chart, hc_buffer *svg) {
    axis x, y;
    fit_axes(chart, &x, &y);
    int height = LEGEND - 10 + (has_legend(chart) ? chart->count * LINE_HEIGHT : 0);
    hc_markup(
        svg,
        "<svg xmlns='http://www.w3.org/2000/svg' role='img' width='%d' height='%d' "
        "viewBox='0 0 %d %d' font-family='system-ui, sans-serif' font-size='12' "
        "fill='#323f4b'>\n<title>%s</title><rect width='100%%' height='100%%' fill='white'/>\n"
        "<text x='%d' y='20' font-size='14' font-weight='600'>%s</text>\n",
        WIDTH, height, WIDTH, height, chart->title, LEFT, chart->title);
    draw_ticks(&y, true, svg);
    draw_ticks(&x, false, svg);
    hc_markup(svg,
              "<path d='M%d %dV%dH%d' fill='none' stroke='#7b8794'/>\n"
              "<text x='%d' y='%d' text-anchor='middle'>%s</text>\n"
              "<text transform='translate(14 %d) rotate(-90)' text-anchor='middle'>%s</text>\n",
              LEFT, TOP, BOTTOM, RIGHT, (LEFT + RIGHT) / 2, BOTTOM + 40, chart->x_label,
              (TOP + BOTTOM) / 2, chart->y_label);
    for (int i = 0; i < chart->count; i++)
        draw_curve(&chart->curves[i], colours[i], &x, &y, svg);
    if (has_legend(chart))
        draw_legend(chart, svg);
    hc_markup(svg, "</svg>\n");
}
