// The section of a report that tells how close the codes came to their minimum.
#include "app/report/page.h"

#include "app/accelerate/accelerate.h"
#include "app/accelerate/loop.h"
#include "app/plot/table.h"
#include "app/report/gap.h"
#include "column/interface/probe.h"

// The energy's fall is measured over this last share of a period.
static const double LAST_PART = 0.1;

static bool add_gaps(hc_page *page, const hc_layer *code, double period) {
    hc_curve gaps = {0};
    hc_measure_gaps(page, code, period, &gaps);
    hc_page_add_chart(
        page,
        (hc_chart){hc_path_format("%s, duality gap", code->object.name).text, "time",
                   "gap (% of the energy)", &gaps, 1, .starts_at_zero = true},
        hc_path_format("At the end of a display period, the first batch element's energy is proven "
                       "to be within this share of its minimum. The latest gap: %.3g%%.",
                       gaps.last_y)
            .text);
    return gaps.bin_width > 0;
}

// The file's columns are time, index and energy.
static void read_falls(const char *path, double period, double dt, hc_curve *falls) {
    double span = dt * ceil(LAST_PART * period / dt), earlier = NAN;
    hc_table table;
    bool is_open = hc_table_open(&table, path, true);
    while (is_open && hc_table_next(&table)) {
        double time = table.values[0], energy = table.values[table.columns - 1];
        if (hc_is_on_beat(time + span, 0, period, dt))
            earlier = energy;
        else if (hc_is_on_beat(time, 0, period, dt) && !isnan(earlier) && energy != 0)
            hc_curve_add(falls, time, 100 * (earlier - energy) / fabs(energy));
    }
    hc_file_close(&table.lines.file);
}

static void add_falls(hc_page *page, const hc_probe *energy, double period) {
    const char *file = hc_text_of(&energy->object, "probeOutputFile");
    if (!file || !hc_exists(hc_page_probe_file(page, file, 0).text))
        return;
    hc_curve falls = {0};
    read_falls(hc_page_probe_file(page, file, 0).text, period, page->column->dt, &falls);
    hc_page_add_chart(
        page,
        (hc_chart){hc_path_format("%s, still falling", energy->object.name).text, "time",
                   "fall (% of the energy)", &falls, 1, .starts_at_zero = true},
        hc_path_format("How much the first batch element's energy fell in the last tenth of each "
                       "display period. The latest fall: %.3g%%. This is no bound: the minimum may "
                       "lie far lower.",
                       falls.last_y)
            .text);
}

void hc_report_convergence(hc_page *page) {
    const hc_column *column = page->column;
    double period = fmin(hc_display_period(column), column->stop_time);
    bool has_lca = false, has_all_gaps = true;
    HC_EACH (const hc_layer, layer, column->layers) {
        hc_page_add_solves(page, layer, "gap", "gap (share of the energy)");
        hc_page_add_solves(page, layer, "iterations", "iterations");
        if (hc_is_lca_layer(layer) && period > column->dt) {
            has_lca = true;
            has_all_gaps &= add_gaps(page, layer, period);
        }
    }
    HC_EACH (const hc_probe, probe, column->probes)
        if (has_lca && hc_probe_type_of(probe)->sums_terms)
            add_falls(page, probe, period);
    hc_page_end_row(page);
    if (page->html.size == 0 || !hc_can_accelerate(column))
        return;
    hc_markup(&page->html,
              "<p class='note'>%s<code>hypercol accelerate</code> rewrites this run's params to "
              "solve for each code.</p>\n",
              has_all_gaps ? ""
                           : "A duality gap, which is a true bound, needs the code and its input "
                             "written at the ends of display periods, and the dictionary too. ");
}
