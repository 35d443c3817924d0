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
                               vec (*sum)[MOST_PANEL_VECTORS], bool overwrites, int last_lanes,
                               const int rows, const int vectors) {
    vec scale = vec_all(job->scale);
    float *results = job->results;
    UNROLLED for (int r = 0; r < rows; r++) {
        float *to = results + places[r];
        UNROLLED for (int v = 0; v < vectors; v++, to += LANES) {
            int lanes = v == vectors - 1 ? last_lanes : LANES;
            vec before = overwrites ? vec_all(0) : vec_load_some(to, lanes);
            vec_store_some(to, vec_fma(scale, sum[r][v], before), lanes);
        }
    }
}

KERNEL_INLINE void multiply_block(const hc_panel_product *job, int first, const int rows,
                                  const int vectors) {
    vec sum[MOST_PANEL_ROWS][MOST_PANEL_VECTORS];
    const float *row[MOST_PANEL_ROWS], *panel = job->panel;
    UNROLLED for (int v = 0, at = 0; v < vectors; v++, at += LANES) {
        vec bias = job->bias ? vec_load(job->bias + at) : vec_all(0);
        UNROLLED for (int r = 0; r < rows; r++) sum[r][v] = bias;
    }
    UNROLLED for (int r = 0; r < rows; r++) {
        row[r] = job->values + job->starts[first + r];
        KEEP_IN_REGISTER(row[r]);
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
    int last_lanes = job->width - (vectors - 1) * LANES;
    if (last_lanes < LANES)
        store_block(job, job->places + first, sum, job->overwrites, last_lanes, rows, vectors);
    else if (job->overwrites)
        store_block(job, job->places + first, sum, true, LANES, rows, vectors);
    else
        store_block(job, job->places + first, sum, false, LANES, rows, vectors);
}

// Each shape of block has a function of its own. In one for all, compilers spill the sums.
#define BLOCK_OF(rows, vectors)                                                                    \
    static void multiply_##rows##_by_##vectors(const hc_panel_product *job, int first) {           \
        if ((vectors) <= MOST_PANEL_VECTORS && (rows) <= rows_in_registers(vectors))               \
            multiply_block(job, first, rows, vectors);                                             \
    }
#define NAME_OF_BLOCK(rows, vectors) multiply_##rows##_by_##vectors,
// clang-format off
#define FOR_ROWS(DO, v) DO(1, v) DO(2, v) DO(3, v) DO(4, v) DO(5, v) DO(6, v) DO(7, v) DO(8, v)
#define FOR_BLOCKS(DO) FOR_ROWS(DO, 1) FOR_ROWS(DO, 2) FOR_ROWS(DO, 3) FOR_ROWS(DO, 4)
// clang-format on

FOR_BLOCKS(BLOCK_OF)

// Blocks differ by at most one row, so that none is too small to hide the latency of its sums.
static void multiply_panel(const hc_panel_product *job) {
    static void (*const multiply[])(const hc_panel_product *, int) = {FOR_BLOCKS(NAME_OF_BLOCK)};
    int vectors = hc_ceil_div(job->width, LANES);
    int blocks = hc_ceil_div(job->rows, rows_in_registers(vectors));
    int fewest = job->rows / blocks, larger = job->rows % blocks;
    for (int block = 0, first = 0; block < blocks; block++) {
        for (int64_t i = block; job->wanted && i < job->depth; i += blocks)
            for (int at = 0; at < job->width; at += LINE_FLOATS)
                __builtin_prefetch(job->wanted + job->wanted_offsets[i] + at, 0, 2);
        int rows = fewest + (block < larger);
        multiply[(vectors - 1) * MOST_PANEL_ROWS + rows - 1](job, first);
        first += rows;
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
