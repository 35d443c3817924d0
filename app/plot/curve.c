#include "app/plot/curve.h"

#include "app/plot/table.h"
#include "base/error.h"

#include <math.h>
#include <string.h>

static const double NARROWEST_BIN = 0x1p-20;

static hc_bin join(hc_bin a, hc_bin b) {
    if (a.count == 0 || b.count == 0)
        return a.count > 0 ? a : b;
    double share = (double)b.count / (double)(a.count + b.count);
    return (hc_bin){a.x + share * (b.x - a.x), (1 - share) * a.y + share * b.y, fmin(a.low, b.low),
                    fmax(a.high, b.high), a.count + b.count};
}

static void widen_bins(hc_curve *curve) {
    for (size_t i = 0; i < HC_CURVE_BINS; i++)
        curve->bins[i] =
            2 * i < HC_CURVE_BINS ? join(curve->bins[2 * i], curve->bins[2 * i + 1]) : (hc_bin){0};
    curve->bin_width *= 2;
}

void hc_curve_add(hc_curve *curve, double x, double y) {
    if (!isfinite(x - curve->origin) || !isfinite(y)) {
        curve->not_finite++;
        return;
    }
    if (curve->bin_width == 0) {
        curve->origin = curve->last_x = x;
        curve->bin_width = NARROWEST_BIN;
    }
    while ((x - curve->origin) / curve->bin_width >= HC_CURVE_BINS)
        widen_bins(curve);
    hc_bin *bin = &curve->bins[(int)fmax(0, (x - curve->origin) / curve->bin_width)];
    *bin = join(*bin, (hc_bin){x, y, y, y, 1});
    curve->last_x = fmax(curve->last_x, x);
    curve->last_y = y;
}

static int first_among(const hc_table *table, const char *const *names, int otherwise) {
    for (; *names; names++)
        if (hc_table_column(table, *names) >= 0)
            return hc_table_column(table, *names);
    return otherwise;
}

static bool choose_columns(const hc_table *table, const char *wanted, int *x, int *y) {
    *x = first_among(table, (const char *[]){"time", "step", NULL}, 0);
    *y = wanted
             ? hc_table_column(table, wanted)
             : first_among(table,
                           (const char *[]){"loss", "energy", "value", "timeScale", "mean", NULL},
                           table->columns - 1);
    if (*y >= 0)
        return true;
    HC_SCOPED(hc_buffer) names = {0};
    for (int i = 0; i < table->columns; i++)
        hc_buffer_format(&names, "%s%s", i ? ", " : "", table->names[i]);
    hc_error_set("%s has no column \"%s\", but has %s", table->lines.file.path.text, wanted,
                 hc_buffer_text(&names));
    return false;
}

static bool is_wanted(hc_curve_request request, double x) {
    return x >= request.from && x <= request.to &&
           (request.period == 0 || fabs(remainder(x, request.period)) < NARROWEST_BIN);
}

bool hc_curve_read(hc_curve *curve, const char *path, hc_curve_request request) {
    hc_table table;
    int x = 0, y = 0;
    bool more = hc_table_open(&table, path, request.may_be_growing) && hc_table_next(&table) &&
                choose_columns(&table, request.column, &x, &y);
    if (more) {
        table.ignores_last_column = hc_max(x, y) < table.columns - 1;
        memcpy(curve->x_name, table.names[x], sizeof curve->x_name);
        memcpy(curve->y_name, table.names[y], sizeof curve->y_name);
    }
    for (; more; more = hc_table_next(&table))
        if (is_wanted(request, table.values[x]))
            hc_curve_add(curve, table.values[x], table.values[y]);
    return hc_file_close(&table.lines.file) && !hc_error_pending();
}
