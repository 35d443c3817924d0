// The section of a report on how well a trained network tells classes apart.
#include "app/report/page.h"

#include "app/plot/table.h"
#include "io/npy.h"
#include "train/metrics.h"
#include "train/trainer.h"

#include <string.h>

enum { MOST_CHARTS = 4, LARGEST_TABLE = 24, MATRIX_SIDE = 540, SLICE_SIDE = 168, GAP = 4 };
enum { SLICE_AXES = 5, MOST_SLICE_VALUES = 1 << 20, COLOURS = 3 };

// The curves of those columns that the log has.
static int read_scores(const char *path, const hc_table *log, const char *name, hc_curve *curve) {
    int column = hc_table_column(log, name);
    *curve = (hc_curve){column < 0 ? NULL : log->names[column]};
    return column >= 0 &&
           hc_curve_read(curve, path, (hc_curve_request){name, -INFINITY, INFINITY, true});
}

static void add_scores(hc_page *page, const char *title, const hc_curve *curves, int count) {
    HC_SCOPED(hc_buffer) caption = {0};
    for (int i = 0; i < count; i++)
        hc_buffer_format(&caption, "%s %s %.4g", i ? "," : "The latest:", curves[i].name,
                         curves[i].last_y);
    if (count > 0)
        hc_page_add_chart(page, (hc_chart){title, "step", "", curves, count},
                          hc_path_format("%s.", hc_buffer_text(&caption)).text);
}

// False if the log has no scores.
static bool add_charts(hc_page *page, const char *path, const hc_table *log) {
    hc_curve *curves = hc_pool_alloc(&page->pool, HC_MOST_CURVES, sizeof *curves);
    if (!curves || !read_scores(path, log, "accuracy", curves))
        return false;
    add_scores(page, "Validation", curves, 1 + read_scores(path, log, "meanDice", curves + 1));
    for (int first = 0; first < MOST_CHARTS * HC_MOST_CURVES; first += HC_MOST_CURVES) {
        int count = 0;
        while (count < HC_MOST_CURVES &&
               read_scores(path, log, hc_path_format("dice%d", first + count).text, curves + count))
            count++;
        add_scores(page, "Dice of each class", curves, count);
    }
    hc_page_end_row(page);
    return true;
}

typedef struct {
    double epoch;
    int classes; // up to the last that has occurred
    double (*counts)[HC_MOST_CONFUSED_CLASSES];
} confusion;

static bool is_class(double number) {
    return number >= 0 && number < HC_MOST_CONFUSED_CLASSES;
}

// Reads the lines of the latest epoch.
static bool read_confusion(const char *path, confusion *matrix) {
    enum { EPOCH, TRUTH, PREDICTION, COUNT, COLUMNS };
    hc_table log;
    bool ok = hc_table_open(&log, path, true);
    while (ok && hc_table_next(&log)) {
        const double *line = log.values;
        if (log.columns != COLUMNS || !is_class(line[TRUTH]) || !is_class(line[PREDICTION]) ||
            !(line[COUNT] > 0)) {
            ok = hc_fail("%s:%lld: expected an epoch, two classes and a count", path,
                         (long long)log.lines.number);
            break;
        }
        for (int i = 0; line[EPOCH] != matrix->epoch && i < matrix->classes; i++)
            memset(matrix->counts[i], 0, (size_t)matrix->classes * sizeof(double));
        matrix->epoch = line[EPOCH];
        matrix->classes = hc_max(matrix->classes, 1 + (int)fmax(line[TRUTH], line[PREDICTION]));
        matrix->counts[(int)line[TRUTH]][(int)line[PREDICTION]] = line[COUNT];
    }
    return hc_file_close(&log.lines.file) && ok && !hc_error_pending();
}

// The counts of a true class as shares of their sum.
static void find_shares(const confusion *matrix, int truth, double *shares) {
    double sum = 0;
    for (int i = 0; i < matrix->classes; i++)
        sum += matrix->counts[truth][i];
    for (int i = 0; i < matrix->classes; i++)
        shares[i] = hc_mean_of(matrix->counts[truth][i], sum);
}

static void add_table(hc_page *page, const confusion *matrix) {
    double shares[LARGEST_TABLE];
    hc_markup(&page->html, "<table class='matrix'><tr><th></th>");
    for (int i = 0; i < matrix->classes; i++)
        hc_markup(&page->html, "<th class='number'>%d</th>", i);
    for (int truth = 0; truth < matrix->classes; truth++) {
        find_shares(matrix, truth, shares);
        hc_markup(&page->html, "</tr>\n<tr><th class='number'>%d</th>", truth);
        for (int i = 0; i < matrix->classes; i++)
            hc_markup(&page->html,
                      "<td class='number' style='background:rgba(86,180,233,%.2f)'>%.0f</td>",
                      sqrt(shares[i]), matrix->counts[truth][i]);
    }
    hc_markup(&page->html, "</tr></table>\n");
}

static void add_heat_map(hc_page *page, const confusion *matrix) {
    int classes = matrix->classes, side = hc_round_up(MATRIX_SIDE, classes);
    double shares[HC_MOST_CONFUSED_CLASSES];
    hc_panel panel = {
        classes, classes,
        hc_pool_alloc(&page->pool, (int64_t)classes * classes, COLOURS * sizeof(float))};
    hc_picture picture = {0};
    bool ok = panel.values && hc_picture_create(&picture, side, side);
    for (int64_t truth = 0; ok && truth < classes; truth++) {
        find_shares(matrix, (int)truth, shares);
        for (int i = 0; i < classes; i++)
            hc_fill(panel.values + (truth * classes + i) * COLOURS, COLOURS,
                    (float)(1 - sqrt(shares[i])));
    }
    if (ok)
        hc_paint(&picture, (hc_rectangle){0, 0, side, side}, &panel, (hc_contrast){0, 1});
    hc_page_add_figure(page, ok, &picture, hc_path_format("Classes 0 to %d.", classes - 1).text);
}

static void add_confusion(hc_page *page, const char *path) {
    confusion matrix = {
        .counts = hc_pool_alloc(&page->pool, HC_MOST_CONFUSED_CLASSES, sizeof *matrix.counts)};
    if (!matrix.counts || !read_confusion(path, &matrix) || matrix.classes == 0)
        return;
    hc_markup(&page->html,
              "<h3>Confusion matrix after epoch %.0f</h3><p class='note'>A row for each true class "
              "and a column for each predicted one, shaded by the share of its row.</p>\n",
              matrix.epoch);
    (matrix.classes <= LARGEST_TABLE ? add_table : add_heat_map)(page, &matrix);
}

// Class 0 is black, and what is ignored is grey. The rest take Okabe and Ito's colours in turn.
static const float *colour_of(float class_number) {
    static const float black[COLOURS] = {0}, grey[COLOURS] = {128, 128, 128};
    static const float others[][COLOURS] = {{230, 159, 0},  {86, 180, 233}, {0, 158, 115},
                                            {240, 228, 66}, {0, 114, 178},  {213, 94, 0},
                                            {204, 121, 167}};
    if (!(class_number >= 0 && class_number < (float)INT32_MAX))
        return grey;
    return class_number < 1 ? black : others[((int)class_number - 1) % HC_COUNT(others)];
}

// `classes` has the prediction, and then the truth.
static void add_pair(hc_page *page, const hc_panel *panel, const float *classes,
                     const char *caption) {
    int zoom = hc_ceil_div(SLICE_SIDE, hc_max(panel->width, panel->height));
    hc_rectangle area = {0, 0, zoom * panel->width, zoom * panel->height};
    hc_picture picture = {0};
    bool ok = hc_picture_create(&picture, 2LL * area.width + GAP, area.height);
    for (int side = 0; ok && side < 2; side++, area.left += area.width + GAP) {
        for (int64_t i = 0; i < (int64_t)panel->width * panel->height; i++)
            memcpy(panel->values + i * COLOURS, colour_of(*classes++), COLOURS * sizeof(float));
        hc_paint(&picture, area, panel, (hc_contrast){0, UINT8_MAX});
    }
    hc_page_add_figure(page, ok, &picture, caption);
}

static bool has_slices(const char *path, hc_npy_shape *shape) {
    hc_npy_reader file;
    bool ok = hc_npy_open(&file, path);
    int64_t count = 1;
    *shape = file.shape;
    hc_npy_close(&file);
    for (int axis = 0; ok && axis < shape->axes; axis++)
        count = hc_product(count, shape->size[axis]);
    return ok && ((shape->axes == SLICE_AXES && shape->size[2] == 2 && count > 0 &&
                   count <= MOST_SLICE_VALUES) ||
                  hc_fail("%s does not hold a trainer's slices", path));
}

static void add_slices(hc_page *page, const char *path) {
    hc_npy_shape shape;
    if (!has_slices(path, &shape))
        return;
    int64_t depth = shape.size[1], pairs = shape.size[0] * depth,
            area = shape.size[3] * shape.size[4];
    hc_panel panel = {(int)shape.size[4], (int)shape.size[3],
                      hc_pool_alloc(&page->pool, area, COLOURS * sizeof(float))};
    float *classes = hc_pool_alloc(&page->pool, 2 * pairs * area, sizeof *classes);
    if (!panel.values || !classes || !hc_npy_load(hc_comm_serial(), path, shape, classes))
        return;
    hc_markup(&page->html,
              "<h3>Prediction and truth</h3><p class='note'>From the latest validation, with the "
              "prediction on the left. Class 0 is black, and what is ignored is grey.</p>\n"
              "<div class='row'>");
    for (long long i = 0; i < pairs; i++)
        add_pair(page, &panel, classes + 2 * i * area,
                 depth == 1 ? hc_path_format("sample %lld", i).text
                            : hc_path_format("sample %lld, slice %lld of %lld", i / depth,
                                             i % depth + 1, (long long)depth)
                                  .text);
    hc_markup(&page->html, "</div>\n");
}

// The other files may be left from an earlier run, unless the log has scores.
static void add_trainer(hc_page *page, const hc_object *trainer) {
    hc_path path;
    hc_table log;
    if (!hc_page_find_file(page, trainer, "validationLogFile", &path))
        return;
    bool has_lines = hc_table_open(&log, path.text, true) && hc_table_next(&log);
    if (!hc_file_close(&log.lines.file) || !has_lines || !add_charts(page, path.text, &log))
        return;
    const hc_loss *loss = hc_loss_of(trainer);
    if (hc_has_class_numbers(loss) && *hc_feature_names(loss))
        hc_markup(&page->html, "<p class='note'>The classes 0, 1, ... stand for: %s</p>\n",
                  hc_feature_names(loss));
    if (hc_page_find_file(page, trainer, "confusionFile", &path))
        add_confusion(page, path.text);
    hc_page_note_error(page);
    if (hc_table_column(&log, "meanDice") >= 0 &&
        hc_page_find_file(page, trainer, "slicesFile", &path))
        add_slices(page, path.text);
}

void hc_report_classes(hc_page *page) {
    HC_EACH (const hc_object, object, page->column->objects)
        if (object->type->family == HC_TRAINER)
            add_trainer(page, object);
}
