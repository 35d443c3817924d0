// The sections of a report that show weights and layers.
#include "app/report/page.h"

#include "layers/input/input.h"

enum { SNAPSHOTS = 7, DICTIONARY_SIDE = 540, PAIRS = 4, PAIR_SIDE = 528, LAYER_SIDE = 256 };
// Each is compared with all layers, which must not make the cost quadratic.
enum { MOST_INPUTS = 16 };

void hc_page_add_figure(hc_page *page, bool was_drawn, hc_picture *picture, const char *caption) {
    HC_SCOPED(hc_buffer) png = {0};
    if (was_drawn && hc_picture_encode(picture, &png)) {
        hc_markup(&page->html, "<figure><img alt='%s' src='data:image/png;base64,", caption);
        hc_base64(&page->html, &png);
        hc_markup(&page->html, "'><figcaption>%s</figcaption></figure>\n", caption);
    }
    hc_buffer_free(&picture->pixels);
    hc_page_note_error(page);
}

static const hc_use *rank_kernels(hc_page *page, const hc_conn *conn, const hc_frames *weights) {
    hc_frames pre;
    if (weights->header.base.file_type != HC_PVP_SHARED ||
        !hc_page_open(page, &conn->pre->object, &pre))
        return NULL;
    const hc_use *order =
        pre.shape.nf == weights->header.base.nf ? hc_rank_features(&pre, &page->pool) : NULL;
    hc_frames_close(&pre);
    hc_page_note_error(page);
    return order;
}

static void add_snapshot(hc_page *page, hc_frames *weights, int frame, const hc_use *order,
                         int side) {
    hc_picture picture = {0};
    double time = 0;
    hc_sheet_style style = {side, .slice = HC_SPREAD_SLICES};
    bool ok = hc_frames_time(weights, frame, &time) &&
              hc_draw_kernels(weights, frame, order, style, &picture);
    hc_page_add_figure(page, ok, &picture, hc_path_format("t = %.9g", time).text);
}

static void add_dictionary(hc_page *page, const hc_conn *conn, hc_frames *weights) {
    const hc_use *order = rank_kernels(page, conn, weights);
    hc_markup(
        &page->html, "<h3>%s</h3><p class='note'>%.0f kernels of %s, each at its own contrast",
        conn->object.name, (double)hc_kernels_drawn(weights), hc_format_shape(weights->shape).text);
    if (order)
        hc_markup(&page->html, ", those that %s uses most first", conn->pre->object.name);
    hc_markup(&page->html, ".</p>\n<div class='row'>");
    int last = weights->count - 1, earlier = hc_min(SNAPSHOTS - 1, last);
    add_snapshot(page, weights, last, order, DICTIONARY_SIDE);
    hc_markup(&page->html, "<div class='row earlier'>");
    for (int64_t i = 0; i < earlier; i++)
        add_snapshot(page, weights, (int)(i * last / earlier), order, DICTIONARY_SIDE / 2);
    hc_markup(&page->html, "</div></div>\n");
}

static bool is_in_pieces(const hc_page *page, const hc_conn *conn) {
    const hc_binding *shared = hc_find_binding(&conn->object, "sharedWeights");
    return hc_place_count(page->blocks) > 1 && shared && hc_bound_number(shared) == 0;
}

void hc_report_dictionaries(hc_page *page) {
    HC_EACH (const hc_conn, conn, page->column->conns) {
        hc_frames weights;
        if (hc_text_of(&conn->object, "originalConnName") || is_in_pieces(page, conn) ||
            !hc_page_open(page, &conn->object, &weights))
            continue;
        add_dictionary(page, conn, &weights);
        hc_frames_close(&weights);
    }
}

// A reconstruction has the input's shape, and is made by weights from other layers. The error has
// that shape too, but the input feeds it.
static bool reconstructs(const hc_layer *layer, const hc_layer *input) {
    if (!hc_same_element_shape(layer->domain.shape, input->domain.shape))
        return false;
    bool has_weights = false;
    HC_EACH (const hc_conn, conn, layer->inputs) {
        if (conn->pre == input)
            return false;
        has_weights |= conn->weights != NULL;
    }
    return has_weights;
}

// Steps back to the latest time that both have written. False if there is none.
static bool find_common_time(hc_layer_view views[2], double *time) {
    while (views[0].write >= 0 && views[1].write >= 0) {
        double other;
        if (!hc_frames_time(views[0].frames, views[0].write * views[0].frames->batch, time) ||
            !hc_frames_time(views[1].frames, views[1].write * views[1].frames->batch, &other))
            return false;
        if (*time == other)
            return true;
        views[*time < other].write--;
    }
    return false;
}

static void add_pairs(hc_page *page, hc_frames *input, hc_frames *made, const char *role) {
    hc_layer_view views[] = {{input, hc_count_writes(input) - 1},
                             {made, hc_count_writes(made) - 1}};
    double time;
    if (!find_common_time(views, &time)) {
        hc_markup(&page->html, "<p class='note'>The two have not been written at the same time. "
                               "Give them the same writeStep and initialWriteTime.</p>\n");
        return;
    }
    bool is_volume = input->shape.nz > 1;
    hc_markup(&page->html, "<div class='row'>");
    for (int b = 0; b < hc_min(PAIRS, hc_min(input->batch, made->batch)); b++) {
        hc_picture picture = {0};
        hc_sheet_style style = {PAIR_SIDE, b, 1, HC_SPREAD_SLICES};
        hc_page_add_figure(page, hc_draw_layers(views, 2, style, &picture), &picture,
                           hc_path_format("t = %.9g, batch element %d; the %s is %s", time, b, role,
                                          is_volume ? "above, in slices along z" : "on the left")
                               .text);
    }
    hc_markup(&page->html, "</div>\n");
}

static void add_reconstructions(hc_page *page, const hc_layer *input, hc_frames *shown) {
    HC_EACH (const hc_layer, layer, page->column->layers) {
        hc_frames made;
        if (!reconstructs(layer, input) || !hc_page_open(page, &layer->object, &made))
            continue;
        hc_markup(&page->html, "<h3>%s and %s</h3>\n", input->object.name, layer->object.name);
        add_pairs(page, shown, &made, "input");
        hc_frames_close(&made);
        hc_page_note_error(page);
    }
}

void hc_report_reconstructions(hc_page *page) {
    int inputs = 0;
    HC_EACH (const hc_layer, input, page->column->layers) {
        hc_frames shown;
        if (!hc_as_input(input) || input->domain.replicated ||
            !hc_page_open(page, &input->object, &shown))
            continue;
        if (++inputs <= MOST_INPUTS)
            add_reconstructions(page, input, &shown);
        hc_frames_close(&shown);
    }
    if (inputs > MOST_INPUTS)
        hc_markup(&page->html, "<p class='note'>This covers the first %d of %d input layers.</p>\n",
                  MOST_INPUTS, inputs);
}

static void add_prediction(hc_page *page, const hc_layer *output, const hc_layer *target) {
    hc_frames wanted, made;
    if (output->domain.replicated ||
        !hc_same_element_shape(output->domain.shape, target->domain.shape) ||
        !hc_page_open(page, &target->object, &wanted))
        return;
    if (hc_page_open(page, &output->object, &made)) {
        hc_markup(&page->html, "<h3>%s and %s</h3>\n", target->object.name, output->object.name);
        add_pairs(page, &wanted, &made, "target");
        hc_frames_close(&made);
    }
    hc_frames_close(&wanted);
}

static const hc_layer *layer_named_by(const hc_object *object, const char *param) {
    return *(hc_layer **)hc_find_binding(object, param)->field;
}

void hc_report_predictions(hc_page *page) {
    HC_EACH (const hc_object, object, page->column->objects)
        if (object->type->family == HC_TRAINER)
            add_prediction(page, layer_named_by(object, "outputLayerName"),
                           layer_named_by(object, "targetLayerName"));
}

static void add_layer(hc_page *page, const hc_layer *layer, hc_frames *frames) {
    hc_layer_view view = {frames, hc_count_writes(frames) - 1};
    bool is_wide = frames->shape.nz > 1 || layer->domain.replicated;
    hc_sheet_style style = {is_wide ? 2 * LAYER_SIDE : LAYER_SIDE, 0, 1, HC_SPREAD_SLICES};
    hc_picture picture = {0};
    hc_frame_statistics s = {0};
    double time = 0;
    bool ok = hc_frames_time(frames, view.write * frames->batch, &time) &&
              hc_frames_measure(frames, view.write * frames->batch, 1, &s) &&
              hc_draw_layers(&view, 1, style, &picture);
    hc_page_add_figure(page, ok, &picture,
                       hc_path_format("%s at t = %.9g: %.3g to %.3g%s", layer->object.name, time,
                                      s.min, s.max,
                                      s.not_finite > 0 ? ", and values that are not finite" : "")
                           .text);
}

void hc_report_layers(hc_page *page) {
    int shown = 0;
    HC_EACH (const hc_layer, layer, page->column->layers) {
        hc_frames frames;
        if (!hc_page_open(page, &layer->object, &frames))
            continue;
        if (shown++ == 0)
            hc_markup(&page->html,
                      "<p class='note'>The first batch element. Three features are colours; of any "
                      "other number, a pixel shows the sum of magnitudes.</p><div class='row'>\n");
        add_layer(page, layer, &frames);
        hc_frames_close(&frames);
    }
    if (shown > 0)
        hc_markup(&page->html, "</div>\n");
}
