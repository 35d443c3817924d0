// What the sections of a report share.
#ifndef HC_APP_REPORT_PAGE_H
#define HC_APP_REPORT_PAGE_H

#include "app/plot/chart.h"
#include "column/interface/conn.h"
#include "library/drawing/markup.h"
#include "library/drawing/sheet.h"

typedef struct {
    const hc_column *column;
    const char *folder;
    hc_place blocks;
    hc_buffer html; // of the section that is being written
    hc_pool pool;
    double latest; // the latest time that any file has reached
} hc_page;

// Each appends to `html`. One that has nothing to show appends nothing.
void hc_report_dictionaries(hc_page *page);
void hc_report_reconstructions(hc_page *page);
void hc_report_predictions(hc_page *page);
void hc_report_layers(hc_page *page);
void hc_report_energy(hc_page *page);
void hc_report_convergence(hc_page *page);
void hc_report_probes(hc_page *page);
void hc_report_sparsity(hc_page *page);
void hc_report_loss(hc_page *page);
void hc_report_classes(hc_page *page);
void hc_report_time(hc_page *page);

// Moves a pending error, if there is one, onto the page.
void hc_page_note_error(hc_page *page);
// Opens the group's NAME.pvp if it has written anything, and then it must be closed.
bool hc_page_open(hc_page *page, const hc_object *object, hc_frames *frames);
// Finds the file in the first block that a parameter names. False if there is none.
bool hc_page_find_file(const hc_page *page, const hc_object *object, const char *param,
                       hc_path *path);
// Frees the picture. One that could not be drawn leaves its error on the page.
void hc_page_add_figure(hc_page *page, bool was_drawn, hc_picture *picture, const char *caption);
// Charts stand in a row, which the first of a section opens. An empty chart is left out.
void hc_page_add_chart(hc_page *page, hc_chart chart, const char *caption);
void hc_page_end_row(hc_page *page);
// A chart of one column of a SparseCodeLayer's log, if the layer has written one.
void hc_page_add_solves(hc_page *page, const hc_layer *layer, const char *column,
                        const char *label);
// The path of a batch element's lines, for a probe's probeOutputFile.
hc_path hc_page_probe_file(const hc_page *page, const char *file, int element);
// That of the first input which is shown for several steps and then changes, or else INFINITY.
double hc_display_period(const hc_column *column);
// The value of a parameter that is a word, or NULL.
const char *hc_text_of(const hc_object *object, const char *param);

#endif
