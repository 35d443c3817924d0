#include "library/encoder/pooling.h"

#include "kernels/geometry.h"

#include <math.h>

static void add_position(hc_code_pooling pooling, int features, const float *restrict values,
                         float *restrict cell) {
#pragma omp simd
    for (int f = 0; f < features; f++) {
        float larger = values[f] > cell[f] ? values[f] : cell[f], sum = cell[f] + values[f];
        cell[f] = pooling == HC_MAX_POOLING ? larger : sum;
    }
}

static void pool_cell(hc_code_pooling pooling, const hc_tensor *code, const hc_span *spans,
                      float *cell) {
    int features = code->shape.nf;
    int64_t count = 0;
    hc_fill(cell, features, pooling == HC_MAX_POOLING ? -INFINITY : 0);
    for (int z = spans[HC_Z].first; z < spans[HC_Z].end; z++)
        for (int y = spans[HC_Y].first; y < spans[HC_Y].end; y++)
            for (int x = spans[HC_X].first; x < spans[HC_X].end; x++, count++)
                add_position(pooling, features,
                             hc_tensor_read(code) + hc_tensor_offset(code, 0, z, y, x), cell);
    for (int f = 0; pooling == HC_MEAN_POOLING && f < features; f++)
        cell[f] /= (float)count;
}

void hc_pool_code(hc_code_pooling pooling, const hc_tensor *code, hc_tensor *pooled) {
    hc_shape grid = pooled->shape;
    for (int64_t cell = 0; cell < hc_pixel_count(grid); cell++) {
        hc_point at = hc_point_at(grid, cell);
        hc_span spans[HC_AXES];
        for (int a = 0; a < HC_AXES; a++) {
            int64_t side = code->shape.extent[a], cells = grid.extent[a];
            spans[a] = (hc_span){(int)(at.at[a] * side / cells),
                                 (int)hc_ceil_div64((at.at[a] + 1) * side, cells)};
        }
        pool_cell(pooling, code, spans,
                  hc_tensor_write(pooled) + hc_tensor_offset(pooled, 0, at.z, at.y, at.x));
    }
}
