#include "convolution/winograd/weights.h"

static int plane_taps(const hc_tiling *tiling) {
    return tiling->y->shape.taps * tiling->x->shape.taps;
}

int64_t hc_weight_block_size(const hc_tiling *tiling, int features, int width) {
    int matrices = tiling->z->shape.points * plane_taps(tiling) +
                   tiling->y->shape.points * tiling->x->shape.taps + tiling->x->shape.points;
    return hc_matrices_size(matrices, hc_width_of(tiling, (hc_span){0, features}), width);
}

// The transform along z is done in place.
hc_weight_block hc_weight_block_at(const hc_tiling *tiling, hc_span features, hc_span panel,
                                   float *scratch) {
    hc_weight_block block = {
        tiling, features, panel,
        hc_matrices_at(scratch, hc_width_of(tiling, features), hc_width_of(tiling, panel))};
    block.along_y = hc_from_point(block.taps, tiling->z->shape.points * plane_taps(tiling));
    block.row = hc_from_point(block.along_y, tiling->y->shape.points * tiling->x->shape.taps);
    return block;
}

// Each value of a line is `count` neighbouring matrices.
static void transform(const hc_weight_block *block, const hc_scheme *scheme, hc_transform which,
                      int count, hc_matrices from, hc_matrices to) {
    scheme->transform[which](
        &(hc_lines){from.values,
                    {count * from.point_stride, from.point_stride},
                    to.values,
                    {count * to.point_stride, to.point_stride},
                    count,
                    1,
                    (block->features.end - block->features.first) * to.row_stride});
}

// Forward, the panel's filters are transposed into vectors. Backward, the taps are flipped.
void hc_load_weight_block(const hc_weight_block *block, hc_pass pass, const float *weights) {
    const hc_tiling *tiling = block->tiling;
    hc_span features = block->features, panel = block->panel;
    hc_matrices taps = block->taps;
    int64_t channels = pass == HC_FORWARD ? tiling->sources : tiling->results;
    int64_t patch = channels * tiling->taps;
    if (pass == HC_FORWARD)
        tiling->kernels->transpose(&(hc_lines){weights + panel.first * patch + features.first,
                                               {0, channels, patch},
                                               taps.values,
                                               {0, taps.point_stride, taps.row_stride},
                                               tiling->taps,
                                               panel.end - panel.first,
                                               features.end - features.first});
    else
        tiling->kernels->schemes[HC_ONE_TAP].transform[HC_FROM_TAPS](
            &(hc_lines){weights + features.first * patch + panel.first,
                        {0, patch, channels},
                        hc_from_point(taps, tiling->taps - 1).values,
                        {0, taps.row_stride, -taps.point_stride},
                        features.end - features.first,
                        tiling->taps,
                        taps.row_stride});
    transform(block, tiling->z, HC_FROM_TAPS, plane_taps(tiling), taps, taps);
}

void hc_spread_weights(const hc_weight_block *block, int row, hc_matrices to) {
    const hc_tiling *tiling = block->tiling;
    int z = row / tiling->y->shape.points, y = row % tiling->y->shape.points;
    int taps_x = tiling->x->shape.taps;
    if (y == 0)
        transform(block, tiling->y, HC_FROM_TAPS, taps_x,
                  hc_from_point(block->taps, z * plane_taps(tiling)), block->along_y);
    transform(block, tiling->x, HC_FROM_TAPS, 1, hc_from_point(block->along_y, y * taps_x), to);
}

void hc_collect_weights(const hc_weight_block *block, int row, hc_matrices from) {
    const hc_tiling *tiling = block->tiling;
    int z = row / tiling->y->shape.points, y = row % tiling->y->shape.points;
    int taps_x = tiling->x->shape.taps;
    transform(block, tiling->x, HC_TO_TAPS, 1, from, hc_from_point(block->along_y, y * taps_x));
    if (y == tiling->y->shape.points - 1)
        transform(block, tiling->y, HC_TO_TAPS, taps_x, block->along_y,
                  hc_from_point(block->taps, z * plane_taps(tiling)));
}

void hc_store_weight_block(const hc_weight_block *block, float scale, bool adds, float *sums) {
    const hc_tiling *tiling = block->tiling;
    hc_matrices taps = block->taps;
    transform(block, tiling->z, HC_TO_TAPS, plane_taps(tiling), taps, taps);
    tiling->kernels->store(
        &(hc_results){{taps.values,
                       {0, taps.row_stride, taps.point_stride},
                       sums + block->panel.first,
                       {0, (int64_t)tiling->taps * tiling->sources, tiling->sources},
                       block->features.end - block->features.first,
                       tiling->taps,
                       block->panel.end - block->panel.first},
                      .scale = scale,
                      .adds = adds});
}
