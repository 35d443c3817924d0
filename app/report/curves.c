// The sections of a report that are charts.
#include "app/report/page.h"

#include "base/text.h"
#include "column/interface/probe.h"
#include "io/blocks.h"
#include "layers/input/input.h"

#include <string.h>

enum { MOST_ELEMENTS = 8, MOST_WRITES = 256, PRESENTATIONS = 3 };

static const hc_curve_request whole_file = {NULL, -INFINITY, INFINITY, true};

void hc_page_add_chart(hc_page *page, hc_chart chart, const char *caption) {
    hc_page_note_error(page);
    if (chart.curves->bin_width == 0 && chart.curves->not_finite == 0)
        return;
    if (page->html.size == 0)
        hc_markup(&page->html, "<div class='row'>");
    hc_markup(&page->html, "<figure>");
    hc_draw_chart(&chart, &page->html);
    hc_markup(&page->html, "<figcaption>%s</figcaption></figure>\n", caption);
}

// `hc_page_add_chart` opens the row only if the section is still empty.
void hc_page_end_row(hc_page *page) {
    if (hc_starts_with(hc_buffer_text(&page->html), "<div"))
        hc_markup(&page->html, "</div>\n");
}

hc_path hc_page_probe_file(const hc_page *page, const char *file, int element) {
    const char *dot = strrchr(hc_path_name(file), '.');
    int stem = (int)(dot ? (size_t)(dot - file) : strlen(file));
    int slice = (int)((int64_t)element * page->blocks.b / page->column->shape.nb);
    hc_path block = hc_block_folder(page->folder, page->blocks, (hc_place){.b = slice});
    return hc_path_format("%s/%.*s_batchElement_%d%s", block.text, stem, file, element,
                          file + stem);
}

static int read_probe(hc_page *page, const char *file, hc_curve_request request, hc_curve *curve) {
    int elements = hc_min(page->column->shape.nb, MOST_ELEMENTS);
    for (int b = 0; b < elements; b++)
        if (!hc_curve_read(curve, hc_page_probe_file(page, file, b).text, request))
            break;
    return elements;
}

double hc_display_period(const hc_column *column) {
    HC_EACH (const hc_layer, layer, column->layers)
        if (hc_as_input(layer) && layer->period > column->dt && isfinite(layer->period))
            return layer->period;
    return INFINITY;
}

void hc_page_add_solves(hc_page *page, const hc_layer *layer, const char *column,
                        const char *label) {
    hc_path path;
    if (!hc_page_find_file(page, &layer->object, "logFile", &path))
        return;
    hc_curve curve = {0};
    hc_curve_request request = whole_file;
    request.column = column;
    if (hc_curve_read(&curve, path.text, request) && curve.bin_width > 0)
        page->latest = fmax(page->latest, curve.last_x);
    hc_page_add_chart(page,
                      (hc_chart){hc_path_format("%s, %s", layer->object.name, column).text, "time",
                                 label, &curve, 1, .starts_at_zero = true},
                      "From the solver's log: mean and range over the batch.");
}

// The energy leaps with each new input, which over a long run hides what matters: where it settles,
// and whether it has the time to. False if the run is too short for that.
static bool add_settling(hc_page *page, const char *name, const char *file, double period,
                         double end) {
    if (end < 2 * PRESENTATIONS * period)
        return false;
    hc_curve settled = {0}, latest = {0};
    hc_curve_request request = whole_file;
    request.period = period;
    int elements = read_probe(page, file, request, &settled);
    if (settled.bin_width == 0)
        return false;
    hc_page_add_chart(
        page,
        (hc_chart){hc_path_format("%s, just before the input changes", name).text, "time",
                   settled.y_name, &settled, 1, .starts_at_zero = true},
        hc_path_format("Mean and range over %d of the batch elements.", elements).text);
    request = whole_file;
    request.from = end - PRESENTATIONS * period + page->column->dt / 2;
    hc_curve_read(&latest, hc_page_probe_file(page, file, 0).text, request);
    hc_page_add_chart(
        page,
        (hc_chart){hc_path_format("%s, the latest %d inputs", name, PRESENTATIONS).text, "time",
                   latest.y_name, &latest, 1, .starts_at_zero = true},
        "The first batch element. The curve should level off before the input changes.");
    return true;
}

static void add_probe(hc_page *page, const hc_probe *probe, const char *file, double period) {
    hc_curve curve = {0};
    int elements = read_probe(page, file, whole_file, &curve);
    if (curve.bin_width > 0)
        page->latest = fmax(page->latest, curve.last_x);
    if (hc_probe_type_of(probe)->sums_terms &&
        add_settling(page, probe->object.name, file, period, curve.last_x))
        return;
    hc_page_add_chart(page, (hc_chart){probe->object.name, "time", curve.y_name, &curve, 1},
                      hc_path_format("%s: mean and range over %d of the batch elements.",
                                     probe->object.type->keyword, elements)
                          .text);
}

static void add_probes(hc_page *page, bool energies) {
    double period = hc_display_period(page->column);
    HC_EACH (const hc_probe, probe, page->column->probes) {
        const char *file = hc_text_of(&probe->object, "probeOutputFile");
        if (file && hc_probe_type_of(probe)->sums_terms == energies &&
            hc_exists(hc_page_probe_file(page, file, 0).text))
            add_probe(page, probe, file, period);
    }
    hc_page_end_row(page);
}

void hc_report_energy(hc_page *page) {
    HC_EACH (const hc_layer, layer, page->column->layers)
        hc_page_add_solves(page, layer, "energy", "energy");
    add_probes(page, true);
}

void hc_report_probes(hc_page *page) {
    add_probes(page, false);
}

static void add_activity(hc_page *page, const char *name, hc_frames *layer) {
    hc_curve curve = {0};
    int writes = hc_count_writes(layer), taken = hc_min(writes, MOST_WRITES);
    for (int64_t i = 0; i < taken; i++) {
        int first = (int)(i * (writes - 1) / hc_max(1, taken - 1)) * layer->batch;
        hc_frame_statistics s;
        double time;
        if (!hc_frames_time(layer, first, &time) ||
            !hc_frames_measure(layer, first, layer->batch, &s))
            break;
        hc_curve_add(&curve, time, 100 * s.nonzero);
    }
    hc_page_add_chart(
        page, (hc_chart){name, "time", "active neurons (%)", &curve, 1, .starts_at_zero = true},
        "The neurons that are not 0, over the whole batch.");
}

static void add_use(hc_page *page, const char *name, hc_frames *layer) {
    hc_curve curve = {0};
    const hc_use *uses = hc_rank_features(layer, &page->pool);
    int unused = 0;
    for (int f = 0; uses && f < layer->shape.nf; f++) {
        hc_curve_add(&curve, f + 1, 100 * uses[f].active);
        unused += uses[f].active == 0;
    }
    hc_path title = hc_path_format("%s, use of each feature", name);
    hc_page_add_chart(page,
                      (hc_chart){title.text, "features, the most used first", "active neurons (%)",
                                 &curve, 1, .starts_at_zero = true},
                      hc_path_format("In the latest frames, %d of %d features were never active.",
                                     unused, layer->shape.nf)
                          .text);
}

void hc_report_sparsity(hc_page *page) {
    HC_EACH (const hc_layer, layer, page->column->layers) {
        hc_frames frames;
        bool is_code = layer->sparse || hc_layer_type_of(layer)->is_sparse_code;
        if (!is_code || !hc_page_open(page, &layer->object, &frames)) {
            hc_page_add_solves(page, layer, "active", "share of active neurons");
            continue;
        }
        add_activity(page, layer->object.name, &frames);
        if (frames.shape.nf > 1)
            add_use(page, layer->object.name, &frames);
        hc_frames_close(&frames);
    }
    hc_page_end_row(page);
}

static void add_log(hc_page *page, const hc_object *trainer, const char *column,
                    const char *label) {
    static const char *const logs[][2] = {{"logFile", "training"},
                                          {"validationLogFile", "validation"}};
    hc_curve curves[2] = {0};
    hc_curve_request request = whole_file;
    request.column = column;
    int count = 0;
    for (int i = 0; i < HC_COUNT(logs); i++) {
        hc_path path;
        hc_curve *curve = &curves[count];
        curve->name = logs[i][1];
        if (hc_page_find_file(page, trainer, logs[i][0], &path) &&
            hc_curve_read(curve, path.text, request) && curve->bin_width > 0) {
            page->latest = fmax(page->latest, curve->last_x * page->column->dt);
            count++;
        }
    }
    const hc_curve *last = &curves[hc_max(0, count - 1)];
    hc_page_add_chart(
        page, (hc_chart){label, "step", column, curves, hc_max(1, count), .starts_at_zero = true},
        hc_path_format("The latest in %s: %.4g.", last->name, last->last_y).text);
}

void hc_report_loss(hc_page *page) {
    HC_EACH (const hc_object, object, page->column->objects) {
        if (object->type->family != HC_TRAINER)
            continue;
        add_log(page, object, "loss", "Loss");
        add_log(page, object, "mae", "Mean absolute error");
    }
    hc_page_end_row(page);
}
