#include "app/convert/convert.h"

#include "base/error.h"
#include "base/log.h"
#include "library/drawing/picture.h"

#include <string.h>

typedef struct {
    const hc_conversion *job;
    hc_frames layer;
    hc_frame_range span;
    hc_panel panel;
    hc_contrast contrast;
    hc_picture picture;
} png_series;

static hc_path name_of(const png_series *series, int frame, int z) {
    const char *target = series->job->target;
    int stem = (int)(strlen(target) - strlen(".png"));
    if (series->layer.shape.nz > 1)
        return hc_path_format("%.*s-%06d-z%04d.png", stem, target, frame, z);
    return hc_path_format("%.*s-%06d.png", stem, target, frame);
}

static bool measure_slice(png_series *series, int frame, int z) {
    (void)frame, (void)z;
    hc_contrast_widen(&series->contrast, &series->panel);
    return true;
}

static bool save_slice(png_series *series, int frame, int z) {
    hc_paint(&series->picture, (hc_rectangle){0, 0, series->panel.width, series->panel.height},
             &series->panel, series->contrast);
    return hc_picture_save(&series->picture, name_of(series, frame, z).text);
}

static bool for_each_slice(png_series *series, bool (*action)(png_series *, int, int)) {
    for (int frame = (int)series->span.first; frame < series->span.end; frame++)
        for (int z = 0; z < series->layer.shape.nz; z++)
            if (!hc_panel_read(&series->panel, &series->layer, frame, z) ||
                !action(series, frame, z))
                return false;
    return true;
}

static bool write_series(png_series *series, hc_pool *pool) {
    if (series->layer.holds_weights)
        return hc_fail("%s holds weights; hypercol plot draws those", series->job->source);
    hc_shape shape = hc_drawn_shape(series->layer.shape);
    if (!hc_choose_frames(series->job, series->layer.count, &series->span) ||
        !hc_picture_create(&series->picture, shape.nx, shape.ny) ||
        !hc_panel_create(&series->panel, pool, shape, INT32_MAX) ||
        !for_each_slice(series, measure_slice))
        return false;
    if (series->contrast.low >= 0 && series->contrast.high <= 1) // as an ImageLayer has read them
        series->contrast = (hc_contrast){0, 1};
    if (!hc_folder_create(hc_path_parent(series->job->target).text) ||
        !for_each_slice(series, save_slice))
        return false;
    hc_info("%s to %s, with %g as black and %g as white",
            name_of(series, (int)series->span.first, 0).text,
            name_of(series, (int)series->span.end - 1, shape.nz - 1).text, series->contrast.low,
            series->contrast.high);
    return true;
}

bool hc_pvp_to_png(const hc_conversion *job) {
    png_series series = {job, .contrast = HC_NO_CONTRAST};
    HC_SCOPED(hc_pool) pool = {0};
    bool ok = hc_frames_open(&series.layer, job->source, false) && write_series(&series, &pool);
    hc_frames_close(&series.layer);
    hc_buffer_free(&series.picture.pixels);
    return ok;
}
