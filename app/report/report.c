#include "app/report/report.h"

#include "app/report/page.h"
#include "base/log.h"
#include "base/text.h"
#include "base/version.h"
#include "io/blocks.h"
#include "library/drawing/graph.h"

#include <time.h>

static const char style[] =
    "body{font:15px/1.5 system-ui,sans-serif;color:#1f2933;background:#f3f5f7;margin:0 auto;"
    "max-width:1200px;padding:24px}"
    "h1{margin:0;font-size:26px}h2{margin:0 0 10px;font-size:19px}h3{margin:12px 0 "
    "6px;font-size:15px}"
    "h1,h3,p,figcaption,td{overflow-wrap:anywhere}"
    "section{background:#fff;border:1px solid #dde2e7;border-radius:8px;margin:16px 0;"
    "padding:16px 20px}"
    "nav a{color:#1f5f99;margin-right:16px;text-decoration:none;display:inline-block}"
    "dl,.row{display:flex;flex-wrap:wrap;gap:12px 24px;align-items:flex-start}dl{gap:8px 40px}"
    "dt,figcaption,.note,th{color:#616e7c;font-size:13px;font-weight:400}"
    "dd{margin:0;font-size:18px;font-weight:600}"
    "figure{margin:0;max-width:100%}figcaption{width:0;min-width:100%}"
    "img,svg{display:block;max-width:100%;height:auto}img{image-rendering:pixelated}"
    "#network svg{margin:auto}"
    ".earlier{flex:1 1 300px;gap:12px}.earlier img{width:180px;image-rendering:auto}"
    ".problem{background:#fdecea;border-left:3px solid #c2410c;padding:6px 10px}"
    "table{border-collapse:collapse;width:100%}td,th{padding:3px 16px 3px 0;text-align:left}"
    ".matrix{width:auto}.matrix td,.matrix th{padding:3px 8px}"
    "tr{border-bottom:1px solid #eef1f4}.number{text-align:right;white-space:nowrap;"
    "font-variant-numeric:tabular-nums}.bar{width:35%}.bar div{background:#0072b2;height:10px}";

void hc_page_note_error(hc_page *page) {
    if (!hc_error_pending())
        return;
    hc_path message = hc_path_format("%s", hc_error_message());
    hc_error_clear();
    hc_warn("%s", message.text);
    hc_markup(&page->html, "<p class='problem'>%s</p>\n", message.text);
}

bool hc_page_open(hc_page *page, const hc_object *object, hc_frames *frames) {
    const hc_binding *step = hc_find_binding(object, "writeStep");
    hc_path path = hc_path_format("%s/%s.pvp", page->folder, object->name);
    // A file of that name may be left from a run with other settings.
    if (!step || hc_bound_number(step) < 0 || !hc_exists(hc_path_in_first_block(path.text).text))
        return false;
    double time;
    if (hc_frames_open(frames, path.text, true) && frames->count > 0 &&
        (frames->holds_weights == (object->type->family == HC_CONNECTION) ||
         hc_fail("%s was not written by %s", path.text, object->name)) &&
        hc_frames_time(frames, frames->count - 1, &time)) {
        page->latest = fmax(page->latest, time);
        return true;
    }
    hc_frames_close(frames);
    hc_page_note_error(page);
    return false;
}

const char *hc_text_of(const hc_object *object, const char *param) {
    const hc_binding *binding = hc_find_binding(object, param);
    const char *text = binding ? hc_bound_text(binding) : NULL;
    return hc_is_empty(text) ? NULL : text;
}

bool hc_page_find_file(const hc_page *page, const hc_object *object, const char *param,
                       hc_path *path) {
    const char *file = hc_text_of(object, param);
    *path = hc_path_join(hc_block_folder(page->folder, page->blocks, (hc_place){0}).text,
                         file ? file : "");
    return file && hc_exists(path->text);
}

static void report_network(hc_page *page) {
    hc_graph_svg(page->column, &page->html);
    hc_markup(&page->html,
              "<p class='note'>Layers update from the top down. Shapes are nx &#215; ny "
              "[&#215; nz] &#215; nf. A dashed connection delivers nothing.</p>\n");
}

static const struct {
    const char *id, *title;
    void (*write)(hc_page *page);
} sections[] = {{"dictionary", "Weights over time", hc_report_dictionaries},
                {"reconstruction", "Input and reconstruction", hc_report_reconstructions},
                {"energy", "Energy", hc_report_energy},
                {"convergence", "Convergence", hc_report_convergence},
                {"sparsity", "Sparsity", hc_report_sparsity},
                {"loss", "Loss", hc_report_loss},
                {"classes", "Classes", hc_report_classes},
                {"prediction", "Target and output", hc_report_predictions},
                {"probes", "Other probes", hc_report_probes},
                {"layers", "Layers", hc_report_layers},
                {"network", "Network", report_network},
                {"time", "Where the time went", hc_report_time}};

static void write_sections(hc_page *page, hc_buffer *links, hc_buffer *body) {
    for (int i = 0; i < HC_COUNT(sections); i++) {
        sections[i].write(page);
        hc_page_note_error(page);
        if (page->html.size > 0) {
            hc_markup(links, "<a href='#%s'>%s</a>\n", sections[i].id, sections[i].title);
            hc_buffer_format(body, "<section id='%s'><h2>%s</h2>\n%s</section>\n", sections[i].id,
                             sections[i].title, page->html.data);
        }
        hc_buffer_free(&page->html);
    }
}

static void write_summary(const hc_page *page, hc_buffer *html) {
    const hc_column *column = page->column;
    hc_markup(html, "<dl><div><dt>latest output</dt><dd>");
    if (isfinite(page->latest))
        hc_markup(html, "t = %.9g", page->latest);
    else
        hc_markup(html, "none yet");
    if (isfinite(page->latest) && isfinite(hc_column_length(column)))
        hc_markup(html, " of %.9g", column->stop_time);
    hc_markup(html, "</dd></div><div><dt>column</dt><dd>%d &#215; %d", column->shape.nx,
              column->shape.ny);
    if (column->shape.nz > 1)
        hc_markup(html, " &#215; %d", column->shape.nz);
    hc_markup(html,
              "</dd></div><div><dt>batch</dt><dd>%d</dd></div>"
              "<div><dt>layers</dt><dd>%d</dd></div><div><dt>connections</dt><dd>%d</dd></div>"
              "<div><dt>I/O blocks</dt><dd>%d</dd></div></dl>\n",
              column->shape.nb, column->layers.count, column->conns.count,
              hc_place_count(page->blocks));
}

static void write_page(hc_page *page, hc_buffer *html) {
    HC_SCOPED(hc_buffer) links = {0}, body = {0};
    write_sections(page, &links, &body);
    char date[64];
    struct tm now;
    strftime(date, sizeof date, "%Y-%m-%d %H:%M %Z", localtime_r(&(time_t){time(NULL)}, &now));
    hc_buffer_format(html,
                     "<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'>\n"
                     "<meta name='viewport' content='width=device-width'>\n<style>%s</style>\n",
                     style);
    hc_markup(html,
              "<title>%s</title></head><body>\n<h1>%s</h1>\n<p class='note'>The column "
              "&#8220;%s&#8221; as hypercol " HC_VERSION " found it on %s.</p>\n",
              page->folder, page->folder, page->column->object.name, date);
    write_summary(page, html);
    hc_buffer_format(html, "<nav>%s</nav>\n%s</body></html>\n", hc_buffer_text(&links),
                     hc_buffer_text(&body));
}

bool hc_write_report(const hc_column *column, const char *folder, const char *path) {
    hc_page page = {column, folder, .latest = -INFINITY};
    HC_SCOPED(hc_buffer) html = {0};
    if (hc_blocks_of(folder, &page.blocks))
        write_page(&page, &html);
    bool ok = !hc_error_pending() && hc_file_write_all(path, html.data, html.size);
    hc_pool_free(&page.pool);
    return ok;
}
