#include "app/convert/convert.h"

#include "app/plot/picture.h"
#include "base/error.h"
#include "base/log.h"

#include <string.h>

typedef struct {
    const hc_conversion *job;
    hc_frames layer;
    hc_frame_range span;
    hc_panel panel;
    hc_contrast contrast;
    hc_picture picture;
} film;

static hc_path name_of(const film *f, int frame, int z) {
    const char *target = f->job->target;
    int stem = (int)(strlen(target) - strlen(".png"));
    if (f->layer.shape.nz > 1)
        return hc_path_format("%.*s-%06d-z%04d.png", stem, target, frame, z);
    return hc_path_format("%.*s-%06d.png", stem, target, frame);
}

static bool measure_slice(film *f, int frame, int z) {
    (void)frame, (void)z;
    hc_contrast_widen(&f->contrast, &f->panel);
    return true;
}

static bool save_slice(film *f, int frame, int z) {
    hc_paint(&f->picture, (hc_rectangle){0, 0, f->panel.width, f->panel.height}, &f->panel,
             f->contrast);
    return hc_picture_save(&f->picture, name_of(f, frame, z).text);
}

static bool for_each_slice(film *f, bool (*action)(film *, int, int)) {
    for (int frame = (int)f->span.first; frame < f->span.end; frame++)
        for (int z = 0; z < f->layer.shape.nz; z++)
            if (!hc_panel_read(&f->panel, &f->layer, frame, z) || !action(f, frame, z))
                return false;
    return true;
}

static bool write_film(film *f, hc_pool *pool) {
    if (f->layer.holds_weights)
        return hc_fail("%s holds weights; hypercol plot draws those", f->job->source);
    hc_shape shape = hc_drawn_shape(f->layer.shape);
    if (!hc_choose_frames(f->job, f->layer.count, &f->span) ||
        !hc_picture_create(&f->picture, shape.nx, shape.ny) ||
        !hc_panel_create(&f->panel, pool, shape, INT32_MAX) || !for_each_slice(f, measure_slice))
        return false;
    if (f->contrast.low >= 0 && f->contrast.high <= 1) // as an ImageLayer has read them
        f->contrast = (hc_contrast){0, 1};
    if (!hc_folder_create(hc_path_parent(f->job->target).text) || !for_each_slice(f, save_slice))
        return false;
    hc_info("%s to %s, with %g as black and %g as white", name_of(f, (int)f->span.first, 0).text,
            name_of(f, (int)f->span.end - 1, shape.nz - 1).text, f->contrast.low, f->contrast.high);
    return true;
}

bool hc_pvp_to_png(const hc_conversion *job) {
    film f = {job, .contrast = HC_NO_CONTRAST};
    hc_pool pool = {0};
    bool ok = hc_frames_open(&f.layer, job->source, false) && write_film(&f, &pool);
    hc_frames_close(&f.layer);
    hc_buffer_free(&f.picture.pixels);
    hc_pool_free(&pool);
    return ok;
}
