#include "library/drawing/sheet.h"

#include "base/error.h"

enum { GAP = 3, LONGEST_SIDE = 4096, LONGEST_KERNEL = 256, MOST_SLICES = 8 };

typedef struct {
    hc_picture *picture;
    int columns, width, height; // of a cell
} sheet;

static bool lay_out(sheet *s, int64_t rows, int side) {
    int64_t longest = hc_max64((int64_t)s->columns * s->width, rows * s->height);
    int zoom = (int)hc_max64(1, side / hc_max64(1, longest));
    s->width *= zoom;
    s->height *= zoom;
    return hc_picture_create(s->picture, (int64_t)s->columns * (s->width + GAP) + GAP,
                             rows * (s->height + GAP) + GAP);
}

static hc_rectangle cell_of(const sheet *s, int64_t index) {
    return (hc_rectangle){GAP + (int)(index % s->columns) * (s->width + GAP),
                          GAP + (int)(index / s->columns) * (s->height + GAP), s->width, s->height};
}

static int count_slices(int depth, hc_sheet_style style) {
    return style.slice == HC_SPREAD_SLICES && depth > 1 ? hc_min(depth, MOST_SLICES) : 1;
}

// The middle of each of `count` equal slabs.
static int choose_slice(int depth, int index, int count, hc_sheet_style style) {
    if (style.slice != HC_SPREAD_SLICES)
        return depth > 1 ? style.slice : 0;
    return (int)((2 * index + 1) * (int64_t)depth / (2 * (int64_t)count));
}

static bool check_slice(const hc_frames *frames, int depth, hc_sheet_style style) {
    return style.slice < depth || hc_fail("%s has nz = %d, so there is no slice %d",
                                          frames->path.text, depth, style.slice);
}

int64_t hc_kernels_drawn(const hc_frames *weights) {
    hc_shape patch = hc_drawn_shape(weights->shape);
    int64_t area =
        (int64_t)(hc_min(patch.nx, LONGEST_KERNEL) * hc_min(patch.nz, MOST_SLICES) + GAP) *
        (hc_min(patch.ny, LONGEST_KERNEL) + GAP);
    return hc_min64((int64_t)weights->header.patches * weights->header.base.num_records,
                    (int64_t)LONGEST_SIDE * LONGEST_SIDE / area);
}

// Kernels that belong to one feature stay together: those of a unit cell, and of the arbors.
static int64_t kernel_at(const hc_frames *weights, const hc_use *order, int64_t place) {
    if (!order)
        return place;
    int features = weights->header.base.nf;
    int64_t each = (int64_t)weights->header.patches * weights->header.base.num_records / features;
    return place % each * features + order[place / each].feature;
}

bool hc_draw_kernels(hc_frames *weights, int frame, const hc_use *order, hc_sheet_style style,
                     hc_picture *picture) {
    int features = weights->header.base.nf;
    if (order && weights->header.patches % features != 0)
        return hc_fail("%s has %d kernels, which do not divide among its %d features",
                       weights->path.text, weights->header.patches, features);
    if (!check_slice(weights, weights->shape.nz, style))
        return false;
    HC_SCOPED(hc_pool) pool = {0};
    int depth = weights->shape.nz, slices = count_slices(depth, style);
    hc_panel panels[MOST_SLICES] = {0};
    for (int z = 0; z < slices; z++)
        if (!hc_panel_create(&panels[z], &pool, weights->shape, LONGEST_KERNEL))
            return false;
    int64_t count = hc_kernels_drawn(weights);
    sheet s = {picture, .width = panels->width * slices, .height = panels->height};
    double squareness = hc_drawn_shape(weights->shape).ny > 1 ? (double)s.height / s.width : 1;
    s.columns = (int)fmin((double)count, ceil(sqrt((double)count * squareness)));
    if (weights->shape.nx == 1 && s.width > 1) // rows of features make a matrix
        s.columns = (int)ceil(sqrt((double)count / s.width));
    if (!lay_out(&s, (count + s.columns - 1) / s.columns, style.side))
        return false;
    for (int64_t k = 0; k < count; k++) {
        hc_contrast contrast = {0, 0};
        for (int z = 0; z < slices; z++) {
            int64_t slice =
                kernel_at(weights, order, k) * depth + choose_slice(depth, z, slices, style);
            if (!hc_panel_read(&panels[z], weights, frame, slice))
                return false;
            hc_contrast_widen(&contrast, &panels[z]);
        }
        hc_rectangle area = cell_of(&s, k);
        area.width /= slices;
        for (int z = 0; z < slices; z++, area.left += area.width)
            hc_paint(picture, area, &panels[z], hc_contrast_about_zero(contrast));
    }
    return true;
}

// The panels of one batch element: the slices of each layer in turn.
typedef struct {
    const hc_layer_view *views;
    int count, slices;
    hc_sheet_style style;
    hc_panel *panels;
} strip;

static hc_shape shape_of(const strip *s, int panel) {
    return s->views[panel / s->slices].frames->shape;
}

static bool draw_strip(const strip *s, int element, const sheet *target) {
    int count = s->count * s->slices;
    for (int i = 0; i < count; i++) {
        hc_layer_view view = s->views[i / s->slices];
        if (!hc_panel_read(&s->panels[i], view.frames,
                           view.write * view.frames->batch + s->style.first_element + element,
                           choose_slice(shape_of(s, i).nz, i % s->slices, s->slices, s->style)))
            return false;
    }
    hc_contrast contrast = HC_NO_CONTRAST;
    for (int i = 0; i < count; i++) {
        if (i % s->slices == 0) {
            contrast = HC_NO_CONTRAST;
            for (int j = 0; j < count; j++)
                if (hc_same_element_shape(shape_of(s, i), shape_of(s, j)))
                    hc_contrast_widen(&contrast, &s->panels[j]);
        }
        hc_paint(target->picture, cell_of(target, (int64_t)element * count + i), &s->panels[i],
                 contrast);
    }
    return true;
}

bool hc_draw_layers(const hc_layer_view *views, int view_count, hc_sheet_style style,
                    hc_picture *picture) {
    HC_SCOPED(hc_pool) pool = {0};
    strip s = {views, view_count, .style = style};
    int elements = s.style.elements;
    const hc_frames *deepest = s.views->frames;
    for (int i = 0; i < s.count; i++) {
        const hc_frames *frames = s.views[i].frames;
        elements = hc_min(elements, frames->batch - s.style.first_element);
        deepest = frames->shape.nz > deepest->shape.nz ? frames : deepest;
        if (frames->shape.nz > 1 && !check_slice(frames, frames->shape.nz, s.style))
            return false;
    }
    s.slices = count_slices(deepest->shape.nz, s.style);
    int count = s.count * s.slices, columns = s.slices > 1 ? s.slices : s.count;
    int rows = elements * count / columns;
    sheet target = {picture, columns, 1, 1};
    s.panels = hc_pool_alloc(&pool, count, sizeof *s.panels);
    bool ok = s.panels && check_slice(deepest, deepest->shape.nz, s.style);
    for (int i = 0; ok && i < count; i++) {
        ok = hc_panel_create(&s.panels[i], &pool, shape_of(&s, i),
                             hc_max(1, LONGEST_SIDE / hc_max(rows, columns)));
        target.width = hc_max(target.width, s.panels[i].width);
        target.height = hc_max(target.height, s.panels[i].height);
    }
    ok = ok && lay_out(&target, rows, s.style.side);
    for (int b = 0; ok && b < elements; b++)
        ok = draw_strip(&s, b, &target);
    return ok;
}
