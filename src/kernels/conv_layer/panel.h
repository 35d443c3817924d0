// The one micro-kernel of all three direct passes: a block of rows by a panel's vectors stays in
// registers while a list of offsets leads it through the tensor.
#ifndef HC_KERNELS_CONV_LAYER_PANEL_H
#define HC_KERNELS_CONV_LAYER_PANEL_H

#include "kernels/simd/vector.h"

enum {
    BEST_PANEL_VECTORS = REGISTERS / 8,
    MOST_PANEL_VECTORS = REGISTERS < 32 ? 3 : 4,
    MOST_PANEL_ROWS = 8, // each takes a pointer, and x86 has few
};

// Three quarters of the registers hold sums.
KERNEL_INLINE int rows_in_registers(const int vectors) {
    return hc_min(MOST_PANEL_ROWS, REGISTERS * 3 / 4 / vectors);
}

KERNEL_INLINE void store_block(const hc_panel_product *job, const int64_t *places,
                               vec (*sum)[MOST_PANEL_VECTORS], int last_lanes, const int rows,
                               const int vectors) {
    vec scale = vec_all(job->scale);
    float *results = job->results;
    bool overwrites = job->overwrites;
    UNROLLED for (int r = 0; r < rows; r++) {
        float *to = results + places[r];
        UNROLLED for (int v = 0; v < vectors; v++, to += LANES) {
            int lanes = v == vectors - 1 ? last_lanes : LANES;
            vec_store_some(
                to, vec_fma(scale, sum[r][v], overwrites ? vec_all(0) : vec_load_some(to, lanes)),
                lanes);
        }
    }
}

KERNEL_INLINE void multiply_block(const hc_panel_product *job, const vec *bias, int first,
                                  const int rows, const int vectors) {
    vec sum[MOST_PANEL_ROWS][MOST_PANEL_VECTORS];
    const float *row[MOST_PANEL_ROWS], *panel = job->panel;
    UNROLLED for (int r = 0; r < rows; r++) {
        row[r] = job->values + job->starts[first + r];
        KEEP_IN_REGISTER(row[r]);
        UNROLLED for (int v = 0; v < vectors; v++) sum[r][v] = bias[v];
    }
    for (const int64_t *offset = job->offsets, *end = offset + job->depth; offset < end; offset++) {
        vec factor[MOST_PANEL_VECTORS];
        UNROLLED for (int v = 0; v < vectors; v++, panel += LANES) factor[v] = vec_load(panel);
        UNROLLED for (int r = 0; r < rows; r++) {
            vec value = vec_all(row[r][*offset]);
            UNROLLED for (int v = 0; v < vectors; v++) {
                sum[r][v] = vec_fma(value, factor[v], sum[r][v]);
            }
        }
    }
    store_block(job, job->places + first, sum, job->width - (vectors - 1) * LANES, rows, vectors);
}

// Blocks differ by at most one row, so that none is too small to hide the latency of its sums.
KERNEL_INLINE void multiply_blocks(const hc_panel_product *job, const int vectors) {
    vec bias[MOST_PANEL_VECTORS];
    UNROLLED for (int v = 0, at = 0; v < vectors; v++, at += LANES) {
        bias[v] = job->bias ? vec_load(job->bias + at) : vec_all(0);
    }
    int blocks = hc_ceil_div(job->rows, rows_in_registers(vectors)), first = 0;
    UNROLLED for (int rows = MOST_PANEL_ROWS; rows >= 1; rows--) {
        for (; rows <= rows_in_registers(vectors) && job->rows - first > (rows - 1) * blocks;
             first += rows, blocks--)
            multiply_block(job, bias, first, rows, vectors);
    }
}

static void multiply_panel(const hc_panel_product *job) {
    UNROLLED for (int vectors = 1; vectors <= MOST_PANEL_VECTORS; vectors++) {
        if (vectors == hc_ceil_div(job->width, LANES))
            multiply_blocks(job, vectors);
    }
}

static void pack_panel(const float *values, const int64_t *offsets, int depth, int width,
                       float *panel) {
    for (int i = 0; i < depth; i++) {
        const float *from = values + offsets[i];
        UNROLLED for (int at = 0; at < MOST_PANEL_VECTORS * LANES; at += LANES) {
            if (at < width) {
                vec_store(panel, vec_load(from + at));
                panel += LANES;
            }
        }
    }
}

#endif
