#include "convolution/winograd/collect.h"

// Before the panels lies room for one row of tiles, between two of its transforms.
static int64_t room_between(const hc_tiling *tiling, int tiles) {
    int rows = hc_max(tiling->y->shape.points, 2 * tiling->z->shape.outputs);
    return hc_matrices_size(rows, (int64_t)tiles * tiling->x->shape.outputs,
                            hc_widest_panel(tiling, tiling->results));
}

static int64_t room_for_vector(const hc_tiling *tiling, int64_t tiles) {
    int64_t pixels = tiles * tiling->y->shape.outputs * tiling->x->shape.outputs;
    return tiling->z->shape.points *
           hc_staggered(pixels * tiling->lanes + 2 * (int64_t)HC_TENSOR_SLACK);
}

int64_t hc_collection_size(const hc_tiling *tiling, int tiles, int width) {
    return room_between(tiling, tiles) + width / tiling->lanes * room_for_vector(tiling, tiles);
}

// A matrix of [pixel][feature] for each point along z.
static hc_matrices planes_of(const hc_collection *collection, int panel) {
    const hc_tiling *tiling = collection->tiling;
    int64_t tiles = hc_tile_count(collection->region);
    int64_t vectors_before =
        (int64_t)(panel - collection->panels.first) * tiling->kernels->panel_vectors;
    return hc_matrices_at(collection->values + room_between(tiling, collection->region.shape.nx) +
                              vectors_before * room_for_vector(tiling, tiles),
                          tiles * tiling->y->shape.outputs * tiling->x->shape.outputs,
                          hc_width_of(tiling, hc_panel_at(tiling, tiling->results, panel)));
}

hc_matrices hc_room_along_y(const hc_collection *collection, int width) {
    int64_t pixels = (int64_t)collection->region.shape.nx * collection->tiling->x->shape.outputs;
    return hc_matrices_at(collection->values, pixels, width);
}

void hc_collect_along_y(const hc_collection *collection, int panel, int plane, int row) {
    const hc_scheme *y = collection->tiling->y;
    hc_matrices to = hc_from_point(planes_of(collection, panel), plane);
    hc_matrices from = hc_room_along_y(collection, (int)to.row_stride);
    int64_t length =
        to.row_stride * collection->tiling->x->shape.outputs * collection->region.shape.nx;
    y->transform[HC_TO_OUTPUTS](&(hc_lines){from.values,
                                            {from.point_stride},
                                            to.values + length * row * y->shape.outputs,
                                            {length},
                                            .outer = 1,
                                            .inner = 1,
                                            .length = length});
}

void hc_collect_plane(const hc_collection *collection, int panel, int plane, hc_span rows,
                      hc_matrices from) {
    const hc_scheme *x = collection->tiling->x;
    int tiles = collection->region.shape.nx;
    hc_matrices to = hc_room_along_y(collection, (int)from.row_stride);
    for (int row = rows.first; row < rows.end; row++, from.values += tiles * from.row_stride) {
        x->transform[HC_TO_OUTPUTS](
            &(hc_lines){from.values,
                        {from.point_stride, x->shape.points * from.point_stride, from.row_stride},
                        to.values,
                        {to.row_stride, to.point_stride, x->shape.outputs * to.row_stride},
                        .outer = collection->tiling->y->shape.points,
                        .inner = tiles,
                        .length = to.row_stride});
        hc_collect_along_y(collection, panel, plane, row);
    }
}

hc_box hc_region_pixels(const hc_tiling *tiling, hc_box region, hc_box box, int pool) {
    hc_point size = hc_tile_size(tiling);
    for (int a = 0; a < HC_AXES; a++) {
        int side = size.at[a] / pool, first = region.origin.at[a] * side;
        int end =
            hc_min(first + region.shape.extent[a] * side, box.origin.at[a] + box.shape.extent[a]);
        region.origin.at[a] = hc_max(first, box.origin.at[a]);
        region.shape.extent[a] = end - region.origin.at[a];
    }
    region.shape.nf = box.shape.nf;
    return region;
}

// What one panel gives to a layer of tiles, from its first row and its first pixel in the box on.
typedef struct {
    hc_lines along_z;
    hc_results results;
} row_store;

static row_store plan_rows(const hc_collection *collection, const hc_conv_job *job, int pool,
                           int layer, hc_box pixels, int panel) {
    const hc_tiling *tiling = collection->tiling;
    const hc_operand *result = hc_result_of(job);
    hc_box region = collection->region;
    hc_point size = hc_tile_size(tiling), at = pixels.origin;
    hc_matrices planes = planes_of(collection, panel);
    hc_span features = hc_panel_at(tiling, tiling->results, panel);
    int64_t width = planes.row_stride, row = width * region.shape.nx * size.x;
    int64_t length = width * pixels.shape.nx * pool, between = hc_staggered(length);
    int64_t y =
        ((int64_t)layer * region.shape.ny - region.origin.y) * size.y + (int64_t)at.y * pool;
    row_store store = {
        {planes.values + y * row + (at.x * pool - region.origin.x * size.x) * width,
         {planes.point_stride, row},
         collection->values,
         {pool * between, between},
         pool,
         1,
         length},
        {{collection->values + at.z * pool % size.z * (pool * between),
          {between, pool * between, width},
          hc_operand_at(result, pixels.first_element, at) + features.first,
          {result->values.stride_y, result->values.stride_z, result->values.shape.nf},
          pixels.shape.nz,
          pixels.shape.nx,
          features.end - features.first},
         job->bias ? job->bias + features.first : NULL,
         job->scale,
         !job->overwrites}};
    if (pool > 1 && job->argmax.values.origin) {
        const hc_tensor *argmax = &job->argmax.values;
        const int64_t bytes = sizeof(float);
        store.results.argmax = hc_argmax_at(job, pixels.first_element, at) + features.first;
        store.results.argmax_strides = (hc_line_strides){
            argmax->stride_y * bytes, argmax->stride_z * bytes, argmax->shape.nf * bytes};
    }
    return store;
}

void hc_store_collection(const hc_collection *collection, const hc_conv_job *job, int pool) {
    const hc_tiling *tiling = collection->tiling;
    hc_box region = collection->region, tiles = region;
    tiles.shape.nb = tiles.shape.nz = 1;
    for (int layer = 0; layer < region.shape.nb * region.shape.nz; layer++) {
        tiles.first_element = region.first_element + layer / region.shape.nz;
        tiles.origin.z = region.origin.z + layer % region.shape.nz;
        hc_box pixels = hc_region_pixels(tiling, tiles, job->box, pool);
        for (int panel = collection->panels.first; panel < collection->panels.end; panel++) {
            row_store store = plan_rows(collection, job, pool, layer, pixels, panel);
            for (int y = 0; y < pixels.shape.ny; y++) {
                tiling->z->transform[HC_TO_OUTPUTS](&store.along_z);
                (pool > 1 ? tiling->kernels->store_maxima : tiling->kernels->store)(&store.results);
                store.along_z.from += pool * store.along_z.from_strides.outer;
                store.results.runs.to += hc_result_of(job)->values.stride_y;
                if (store.results.argmax)
                    store.results.argmax += store.results.argmax_strides.along;
            }
        }
    }
}
