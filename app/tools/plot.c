#include "app/commands.h"

#include "app/plot/chart.h"
#include "base/log.h"
#include "column/interface/conn.h"
#include "io/output/printed.h"
#include "library/drawing/sheet.h"
#include "library/types.h"
#include "params/flags.h"

#include <string.h>

enum { MOST_LAYERS = 16, SIDE = 900, MOST_ELEMENTS = 8 };

typedef struct {
    char **files;
    int count, frame;
    const char *output, *sort_by;
    hc_sheet_style style;
    hc_curve_request curves;
    bool is_logarithmic;
    hc_pool pool;
} request;

static bool draws_curves(const request *r) {
    return !hc_has_extension(r->files[0], ".pvp");
}

static bool check_request(const request *r) {
    if (hc_has_extension(r->files[0], ".npy"))
        return hc_fail("%s is an array; hypercol convert makes a PVP file of it", r->files[0]);
    bool curves = draws_curves(r);
    int most = curves ? HC_MOST_CURVES : MOST_LAYERS;
    if (r->count > most)
        return hc_fail("a picture holds at most %d files of this kind", most);
    // This also saves a run's output from `-o *.pvp` with the picture's name forgotten.
    if (r->output && !hc_has_extension(r->output, curves ? ".svg" : ".png"))
        return hc_fail("-o is \"%s\", but names the %s to write", r->output,
                       curves ? "SVG" : "PNG");
    if (r->style.slice < HC_SPREAD_SLICES)
        return hc_fail("--slice is %d, but slices count from 0", r->style.slice);
    if (curves && (r->frame != -1 || r->style.slice != HC_SPREAD_SLICES || r->sort_by))
        return hc_fail("--frame, --slice and --sort-by are for .pvp files");
    return curves ||
           !(r->curves.column || r->is_logarithmic || isfinite(r->curves.from) ||
             isfinite(r->curves.to)) ||
           hc_fail("--column, --from, --to and --log are for probe files and training logs");
}

static bool parse(request *r) {
    const hc_flag flags[] = {{"-o", .text = &r->output},
                             {"--frame", .integer = &r->frame},
                             {"--slice", .integer = &r->style.slice},
                             {"--sort-by", .text = &r->sort_by},
                             {"--column", .text = &r->curves.column},
                             {"--from", .number = &r->curves.from},
                             {"--to", .number = &r->curves.to},
                             {"--log", .is_set = &r->is_logarithmic},
                             {NULL}};
    hc_syntax syntax = {"plot", "FILE... [-o OUT] [flags]", 1, INT32_MAX, flags};
    return hc_read_command_line(syntax, &r->count, r->files) && check_request(r);
}

static bool plot_curves(request *r, const char *output) {
    hc_curve *curves = hc_pool_alloc(&r->pool, r->count, sizeof *curves);
    if (!curves)
        return false;
    for (int i = 0; i < r->count; i++) {
        curves[i].name = r->files[i];
        if (!hc_curve_read(&curves[i], hc_path_in_first_block(r->files[i]).text, r->curves))
            return false;
        if (curves[i].bin_width == 0)
            return hc_fail("%s has no finite values to draw", r->files[i]);
    }
    HC_SCOPED(hc_buffer) svg = {0};
    hc_draw_chart(&(hc_chart){r->count == 1 ? hc_path_name(r->files[0]) : curves->y_name,
                              curves->x_name, curves->y_name, curves, r->count, r->is_logarithmic},
                  &svg);
    return !hc_error_pending() && hc_file_write_all(output, svg.data, svg.size);
}

// The output or checkpoint entry of the connection's pre layer, as the printed params beside the
// weights name it. Empty if there is none.
static hc_path find_pre_activity(const char *weights) {
    hc_path folder = hc_path_parent(weights), found = {""};
    hc_path params = hc_find_printed_params(folder.text);
    hc_column *column = hc_read_printed_params(params.text, hc_built_in_types());
    hc_error_clear();
    static const char *const endings[][2] = {{".pvp", ".pvp"}, {"_W.pvp", "_A.pvp"}};
    for (int i = 0; column && i < HC_COUNT(endings); i++)
        HC_EACH (const hc_conn, conn, column->conns)
            if (strcmp(hc_path_format("%s%s", conn->object.name, endings[i][0]).text,
                       hc_path_name(weights)) == 0)
                found =
                    hc_path_format("%s/%s%s", folder.text, conn->pre->object.name, endings[i][1]);
    hc_column_free(column);
    return hc_exists(hc_path_in_first_block(found.text).text) ? found : (hc_path){""};
}

static bool rank_kernels(request *r, const hc_frames *weights, hc_use **order) {
    if (r->sort_by ? strcmp(r->sort_by, "none") == 0
                   : weights->header.base.file_type != HC_PVP_SHARED)
        return true;
    hc_path path = r->sort_by ? hc_path_expand(r->sort_by) : find_pre_activity(weights->path.text);
    if (path.text[0] == '\0')
        return true;
    hc_frames layer;
    bool ok = hc_frames_open(&layer, path.text, true);
    bool fits = ok && layer.shape.nf == weights->header.base.nf;
    if (ok && r->sort_by && !fits)
        ok = hc_fail("%s has %d features, but the kernels of %s belong to %d", path.text,
                     layer.shape.nf, weights->path.text, weights->header.base.nf);
    if (fits && (r->sort_by || layer.count > 0)) {
        *order = hc_rank_features(&layer, &r->pool);
        ok = *order != NULL;
    }
    hc_frames_close(&layer);
    return ok;
}

static bool draw_dictionary(request *r, hc_layer_view view, hc_picture *picture) {
    const hc_frames *weights = view.frames;
    hc_use *order = NULL;
    int64_t all = (int64_t)weights->header.patches * weights->header.base.num_records;
    if (hc_kernels_drawn(weights) < all)
        hc_warn("only the first %lld of %lld kernels are drawn",
                (long long)hc_kernels_drawn(weights), (long long)all);
    return rank_kernels(r, weights, &order) &&
           hc_draw_kernels(view.frames, view.write, order, r->style, picture);
}

static bool open_view(const request *r, const char *path, hc_layer_view *view) {
    if (!hc_frames_open(view->frames, path, false))
        return false;
    if (view->frames->holds_weights && r->count > 1)
        return hc_fail("%s holds weights, which get a picture of their own", path);
    if (!view->frames->holds_weights && r->sort_by)
        return hc_fail("%s holds a layer, and --sort-by is for weights", path);
    int writes = hc_count_writes(view->frames);
    view->write = r->frame < 0 ? writes + r->frame : r->frame;
    return (view->write >= 0 && view->write < writes) ||
           hc_fail("%s holds %d written times, so there is no frame %d", path, writes, r->frame);
}

static bool plot_frames(request *r, const char *output) {
    hc_frames *frames = hc_pool_alloc(&r->pool, r->count, sizeof *frames);
    hc_layer_view views[MOST_LAYERS] = {0};
    hc_picture picture = {0};
    bool ok = frames != NULL;
    for (int i = 0; ok && i < r->count; i++) {
        views[i].frames = &frames[i];
        ok = open_view(r, r->files[i], &views[i]);
    }
    ok =
        ok &&
        (frames->holds_weights ? draw_dictionary(r, (hc_layer_view){frames, views->write}, &picture)
                               : hc_draw_layers(views, r->count, r->style, &picture)) &&
        hc_picture_save(&picture, output);
    for (int i = 0; frames && i < r->count; i++)
        hc_frames_close(&frames[i]);
    hc_buffer_free(&picture.pixels);
    return ok;
}

static hc_path output_path(const request *r) {
    const char *first = r->files[0], *dot = strrchr(hc_path_name(first), '.');
    int stem = (int)(dot ? (size_t)(dot - first) : strlen(first));
    return r->output ? hc_path_expand(r->output)
                     : hc_path_format("%.*s.%s", stem, first, draws_curves(r) ? "svg" : "png");
}

static int run(int count, char **arguments) {
    request r = {arguments, count, .frame = -1, .style = {SIDE, 0, MOST_ELEMENTS, HC_SPREAD_SLICES},
                 .curves = {.from = -INFINITY, .to = INFINITY, .may_be_growing = true}};
    if (!parse(&r))
        return HC_MISUSE;
    hc_path output = output_path(&r);
    bool ok = (draws_curves(&r) ? plot_curves : plot_frames)(&r, output.text);
    hc_pool_free(&r.pool);
    if (ok)
        hc_info("%s", output.text);
    return ok ? HC_SUCCESS : HC_FAILURE;
}

const hc_subcommand hc_plot_command = {
    "plot", "draw a dictionary, layers, or energy and loss curves",
    "FILE... [-o OUT] [flags]\n\n"
    "Draws the kernels of a weight file, the most used first, or layers side by side, as a PNG.\n"
    "Draws probe files and the logs of trainers and solvers as curves, in an SVG.\n\n"
    "  -o OUT           the picture (default: the first file's name with .png or .svg)\n"
    "  --frame N        which of the written times, from 0, or from -1 for the last (the default)\n"
    "  --slice Z        one slice of volumes (default: up to 8, evenly spaced)\n"
    "  --sort-by FILE   the activity that tells the use of kernels (default: the pre layer's\n"
    "                   file beside the weights); none keeps their order\n"
    "  --column NAME    what a curve shows (default: the probe's value, loss or energy)\n"
    "  --from T --to T  the times or steps that it covers\n"
    "  --log            a logarithmic y axis\n\n"
    "Example: hypercol plot output/Input.pvp output/Recon.pvp -o both.png",
    run};
