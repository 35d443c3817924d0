// The product of two matrices that are not packed. A few rows of b at a time pass through the first
// cache, while all rows of a use them. A sparse a picks the rows that it needs, and a dense one is
// gathered. The zeros that the latter includes change no sum, so the choice never shows.
#ifndef HC_KERNELS_CONVOLUTION_MULTIPLY_H
#define HC_KERNELS_CONVOLUTION_MULTIPLY_H

#include "kernels/convolution/gather.h"
#include "kernels/convolution/scatter.h"

enum { PRODUCT_ROWS = 8 * GATHER_PIXELS, PANELS_AHEAD = 3 };

KERNEL_INLINE void multiply_row(const float *a, uint64_t nonzero, hc_matrix b, float scale,
                                float *c, const int vectors, int lanes) {
    vec sum[SCATTER_VECTORS];
    UNROLLED for (int v = 0; v < vectors; v++) sum[v] = vec_all(0);
    for (; nonzero; nonzero &= nonzero - 1) {
        int k = __builtin_ctzll(nonzero);
        const float *from = b.values + k * b.stride;
        UNROLLED for (int v = 0; v < vectors; v++, from += LANES) {
            sum[v] = vec_fma(vec_all(a[k]), vec_load(from), sum[v]);
        }
    }
    UNROLLED for (int v = 0; v < vectors; v++, c += LANES)
        vec_add_scaled(vec_all(scale), sum[v], c, lanes);
}

static void multiply_sparsely(hc_matrix a, const uint64_t *nonzero, hc_matrix b, float scale,
                              hc_slice_box c) {
    for (int x = 0, count; x < c.nx; x += count) {
        count = c.nx - x >= SCATTER_BLOCK ? SCATTER_BLOCK : hc_min(LANES, c.nx - x);
        hc_matrix part = {b.values + x, b.stride};
        for (int y = 0; y < c.ny; y++) {
            float *out = c.values + y * c.stride_y + x;
            if (nonzero[y] && count == SCATTER_BLOCK)
                multiply_row(a.values + y * a.stride, nonzero[y], part, scale, out, SCATTER_VECTORS,
                             LANES);
            else if (nonzero[y])
                multiply_row(a.values + y * a.stride, nonzero[y], part, scale, out, 1, count);
        }
    }
}

// Each panel of b is copied, since its rows may all fall into the same sets of the cache.
static void multiply_densely(hc_matrix a, hc_matrix b, int depth, float scale, hc_slice_box c) {
    _Alignas(vec) float packed[HC_MOST_DEPTH * PANEL_WIDTH];
    gather_panel panel = {packed, .slices = 1, .rows = 1, .run = depth, .scale = scale};
    gather_block block = {.count = 0};
    for (int x = 0; x < c.nx; x += PANEL_WIDTH) {
        panel.features = hc_min(PANEL_WIDTH, c.nx - x);
        float *to = packed;
        for (int row = 0; row < depth; row++) {
            const float *from = b.values + row * b.stride + x;
            UNROLLED for (int at = 0; at < PANEL_WIDTH; at += LANES) {
                if (at % LINE_FLOATS == 0)
                    __builtin_prefetch(from + at + (int64_t)PANELS_AHEAD * PANEL_WIDTH, 0, 2);
                if (at < panel.features) {
                    vec_store(to, vec_load(from + at));
                    to += LANES;
                }
            }
        }
        for (int y = 0; y < c.ny; y++) {
            block.patch[block.count] = a.values + y * a.stride;
            block.out[block.count] = c.values + y * c.stride_y + x;
            if (++block.count == GATHER_PIXELS || y == c.ny - 1)
                gather_flush(&panel, &block);
        }
    }
}

static void multiply(hc_matrix a, hc_matrix b, int depth, float scale, hc_slice_box c) {
    uint64_t nonzero[PRODUCT_ROWS];
    for (int left = c.ny; left > 0;
         left -= c.ny, a.values += c.ny * a.stride, c.values += c.ny * c.stride_y) {
        int count = 0;
        c.ny = hc_min(PRODUCT_ROWS, left);
        for (int y = 0; y < c.ny; y++) {
            nonzero[y] = nonzero_word(a.values + y * a.stride, depth);
            count += __builtin_popcountll(nonzero[y]);
        }
        if (100 * count >= DENSE_FROM_PERCENT * depth * (c.ny + GATHER_PIXELS))
            multiply_densely(a, b, depth, scale, c);
        else
            multiply_sparsely(a, nonzero, b, scale, c);
    }
}

#endif
