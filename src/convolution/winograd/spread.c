#include "convolution/winograd/spread.h"

#include <string.h>

// Behind the slab lie the points along y of one row of tiles.
int64_t hc_slab_size(const hc_tiling *tiling, int tiles, int width) {
    int inputs_y = hc_max(tiling->y->shape.inputs, tiling->y->shape.outputs);
    int64_t row = (int64_t)tiling->x->shape.inputs * width + 3 * (int64_t)HC_TENSOR_SLACK;
    return tiling->z->shape.points * hc_staggered(row * inputs_y * tiles) +
           tiling->y->shape.points * hc_staggered(row * tiles);
}

// The pixels of a layer of tiles that lie in the source's box.
static hc_span present_along(const hc_slab *slab, hc_box box, hc_point corner, int a) {
    int first = hc_min(slab->size.at[a], hc_max(0, box.origin.at[a] - corner.at[a]));
    int end = hc_min(slab->size.at[a], box.origin.at[a] + box.shape.extent[a] - corner.at[a]);
    return (hc_span){first, hc_max(first, end)};
}

static void clear_around(const hc_slab *slab, hc_span ys, hc_span xs, float *plane) {
    size_t pixel = sizeof(float) * (size_t)slab->pixel_stride;
    for (int y = 0; y < slab->size.y; y++, plane += slab->row_stride) {
        hc_span kept = y >= ys.first && y < ys.end ? xs : (hc_span){0};
        if (kept.first > 0)
            memset(plane, 0, pixel * (size_t)kept.first);
        if (kept.end < slab->size.x)
            memset(plane + kept.end * slab->pixel_stride, 0,
                   pixel * (size_t)(slab->size.x - kept.end));
    }
}

// With all features a row is one run, so even a few of them fill the vectors.
static hc_lines lines_of(const hc_slab *slab, const hc_operand *source, hc_span ys, hc_span xs) {
    const hc_tensor *values = &source->values;
    int pixels = xs.end - xs.first, features = slab->features.end - slab->features.first;
    bool has_all = features == values->shape.nf;
    return (hc_lines){.from_strides = {values->stride_z, values->stride_y, values->shape.nf},
                      .to_strides = {slab->plane_stride, slab->row_stride, slab->pixel_stride},
                      .outer = ys.end - ys.first,
                      .inner = has_all ? 1 : pixels,
                      .length = (int64_t)features * (has_all ? pixels : 1)};
}

// If slices are missing, the others are copied among zeros and transformed in place.
static void spread_layer(const hc_slab *slab, const hc_operand *source, int element,
                         hc_point corner, float *to) {
    const hc_scheme *scheme = slab->tiling->z, *copy = &slab->tiling->kernels->schemes[HC_ONE_TAP];
    hc_span zs = present_along(slab, source->box, corner, HC_Z),
            ys = present_along(slab, source->box, corner, HC_Y),
            xs = present_along(slab, source->box, corner, HC_X);
    bool has_all_slices = zs.end - zs.first == slab->size.z;
    hc_lines lines = lines_of(slab, source, ys, xs);
    for (int z = zs.first; z < (has_all_slices ? 1 : zs.end); z++) {
        hc_point at = {.z = corner.z + z, .y = corner.y + ys.first, .x = corner.x + xs.first};
        lines.from = hc_operand_at(source, element, at) + slab->features.first;
        lines.to = to + z * slab->plane_stride + ys.first * slab->row_stride +
                   xs.first * slab->pixel_stride;
        (has_all_slices ? scheme : copy)->transform[slab->transform](&lines);
    }
    for (int z = 0; z < (has_all_slices ? scheme->shape.points : slab->size.z); z++) {
        bool is_present = has_all_slices || (z >= zs.first && z < zs.end);
        clear_around(slab, ys, is_present ? xs : (hc_span){0}, to + z * slab->plane_stride);
    }
    if (!has_all_slices)
        scheme->transform[slab->transform](&(hc_lines){to, lines.to_strides, to, lines.to_strides,
                                                       slab->size.y, 1,
                                                       slab->size.x * slab->pixel_stride});
}

hc_slab hc_spread_along_z(const hc_tiling *tiling, hc_transform transform, const hc_operand *source,
                          hc_box region, hc_span features, float *scratch) {
    hc_slab slab = {tiling, transform, region, features, .values = scratch};
    const hc_scheme *schemes[] = {tiling->z, tiling->y, tiling->x};
    bool are_inputs = transform == HC_FROM_INPUTS;
    hc_point corner;
    for (int a = 0; a < HC_AXES; a++) {
        hc_scheme_shape shape = schemes[a]->shape;
        slab.step.at[a] = are_inputs ? shape.step : shape.outputs;
        slab.size.at[a] = (are_inputs ? shape.inputs : shape.outputs) +
                          (a == HC_Z ? 0 : (region.shape.extent[a] - 1) * slab.step.at[a]);
        corner.at[a] =
            region.origin.at[a] * slab.step.at[a] - (are_inputs ? tiling->lead.at[a] : 0);
    }
    bool has_all = features.end - features.first == source->values.shape.nf;
    slab.pixel_stride = has_all ? source->values.shape.nf : hc_width_of(tiling, features);
    slab.row_stride = hc_staggered(slab.size.x * slab.pixel_stride + tiling->lanes);
    int64_t layers = (int64_t)region.shape.nb * region.shape.nz,
            size = slab.size.y * slab.row_stride;
    slab.plane_stride = hc_staggered(layers * size);
    for (int layer = 0; layer < layers; layer++) {
        hc_point at = corner;
        at.z += layer % region.shape.nz * slab.step.z;
        spread_layer(&slab, source, region.first_element + layer / region.shape.nz, at,
                     scratch + layer * size);
    }
    return slab;
}

hc_matrices hc_spread_along_y(const hc_slab *slab, int plane, int row) {
    int rows = slab->region.shape.ny;
    int64_t y = (int64_t)(row / rows) * slab->size.y + (int64_t)(row % rows) * slab->step.y;
    hc_lines lines = {slab->values + plane * slab->plane_stride + y * slab->row_stride,
                      {slab->row_stride},
                      slab->values + slab->tiling->z->shape.points * slab->plane_stride,
                      {slab->row_stride},
                      .outer = 1,
                      .inner = 1,
                      .length = slab->size.x * slab->pixel_stride};
    slab->tiling->y->transform[slab->transform](&lines);
    return (hc_matrices){lines.to, slab->row_stride, slab->pixel_stride};
}

void hc_spread_plane(const hc_slab *slab, int plane, hc_span rows, hc_matrices to) {
    const hc_scheme *x = slab->tiling->x;
    int tiles = slab->region.shape.nx;
    for (int row = rows.first; row < rows.end; row++, to.values += tiles * to.row_stride) {
        hc_matrices from = hc_spread_along_y(slab, plane, row);
        x->transform[slab->transform](
            &(hc_lines){from.values,
                        {from.row_stride, from.point_stride, slab->step.x * from.row_stride},
                        to.values,
                        {to.point_stride, x->shape.points * to.point_stride, to.row_stride},
                        .outer = slab->tiling->y->shape.points,
                        .inner = tiles,
                        .length = to.row_stride});
    }
}

void hc_spread(const hc_tiling *tiling, hc_transform transform, const hc_operand *source,
               hc_box region, hc_span features, float *scratch, float *to) {
    hc_slab slab = hc_spread_along_z(tiling, transform, source, region, features, scratch);
    hc_matrices all = hc_matrices_at(to, hc_tile_count(region), hc_width_of(tiling, features));
    for (int plane = 0; plane < tiling->z->shape.points; plane++)
        hc_spread_plane(&slab, plane, (hc_span){0, hc_tile_rows(region)},
                        hc_from_point(all, plane * tiling->plane_points));
}
