// Gather: a block of output pixels by filters stays in registers while its patches of the
// input stream past, so each output is written once.
#ifndef HC_KERNELS_CONVOLUTION_GATHER_H
#define HC_KERNELS_CONVOLUTION_GATHER_H

#include "kernels/simd/vector.h"

enum { PANEL_WIDTH = GATHER_VECTORS * LANES };

// What all blocks of one panel of filters share. A patch is slices x rows runs of inputs.
typedef struct {
    const float *weights;
    hc_field input;
    int slices, rows;
    int64_t run;
    int features;
    float scale;
    bool overwrites; // with whole vectors and no scale, where it would otherwise add
} gather_panel;

static gather_panel panel_of(const hc_geometry *geometry, hc_field input, float scale) {
    hc_shape patch = hc_patch_shape(geometry);
    return (gather_panel){.input = input,
                          .slices = patch.nz,
                          .rows = patch.ny,
                          .run = (int64_t)patch.nx * patch.nf,
                          .scale = scale};
}

// The pixels of a block need not be neighbours, so blocks run on across the ends of rows.
typedef struct {
    const float *patch[GATHER_PIXELS];
    float *out[GATHER_PIXELS];
    int count;
} gather_block;

KERNEL_INLINE void gather_registers(const gather_panel *panel, const gather_block *block,
                                    const int pixels, const int vectors) {
    vec sum[GATHER_PIXELS][GATHER_VECTORS];
    const float *patch[GATHER_PIXELS];
    UNROLLED for (int p = 0; p < pixels; p++) {
        patch[p] = block->patch[p];
        UNROLLED for (int v = 0; v < vectors; v++) sum[p][v] = vec_all(0);
    }
    const float *weights = panel->weights;
    for (int z = 0; z < panel->slices; z++) {
        for (int y = 0; y < panel->rows; y++) {
            int64_t first = z * panel->input.stride_z + y * panel->input.stride_y;
            for (int64_t k = first, end = first + panel->run; k < end; k++) {
                vec weight[GATHER_VECTORS];
                UNROLLED for (int v = 0; v < vectors; v++, weights += LANES) {
                    weight[v] = vec_load(weights);
                }
                UNROLLED for (int p = 0; p < pixels; p++) {
                    vec value = vec_all(patch[p][k]);
                    UNROLLED for (int v = 0; v < vectors; v++) {
                        sum[p][v] = vec_fma(value, weight[v], sum[p][v]);
                    }
                }
            }
        }
    }
    if (panel->overwrites) {
        UNROLLED for (int p = 0; p < pixels; p++) {
            float *out = block->out[p];
            UNROLLED for (int v = 0; v < vectors; v++, out += LANES) vec_store(out, sum[p][v]);
        }
        return;
    }
    vec scale = vec_all(panel->scale);
    int last_lanes = panel->features - (vectors - 1) * LANES;
    UNROLLED for (int p = 0; p < pixels; p++) {
        float *out = block->out[p];
        UNROLLED for (int v = 0; v < vectors; v++, out += LANES) {
            vec_add_scaled(scale, sum[p][v], out, v == vectors - 1 ? last_lanes : LANES);
        }
    }
}

KERNEL_INLINE void gather_pixels(const gather_panel *panel, const gather_block *block,
                                 const int vectors) {
    UNROLLED for (int pixels = GATHER_PIXELS; pixels >= 1; pixels--) {
        if (block->count == pixels)
            gather_registers(panel, block, pixels, vectors);
    }
}

static __attribute__((noinline)) void gather_flush(const gather_panel *panel, gather_block *block) {
    int needed = hc_ceil_div(panel->features, LANES);
    UNROLLED for (int vectors = GATHER_VECTORS; vectors >= 1; vectors--) {
        if (needed == vectors)
            gather_pixels(panel, block, vectors);
    }
    block->count = 0;
}

// Serves the pixels that share their weights with `first`: one in each unit cell.
static void gather_phase(const hc_geometry *geometry, const gather_panel *panel,
                         hc_slice_box output, hc_point first) {
    hc_axis along_y = geometry->axis[HC_Y], along_x = geometry->axis[HC_X];
    const float *slice =
        panel->input.origin + hc_head(geometry->axis[HC_Z], output.z) * panel->input.stride_z;
    gather_block block = {.count = 0};
    for (int y = first.y; y < output.y + output.ny; y += along_y.shrink) {
        const float *row = slice + hc_head(along_y, y) * panel->input.stride_y;
        for (int x = first.x; x < output.x + output.nx; x += along_x.shrink) {
            block.patch[block.count] = row + (int64_t)hc_head(along_x, x) * geometry->channels;
            block.out[block.count] = output.values + (y - output.y) * output.stride_y +
                                     (int64_t)(x - output.x) * geometry->filters;
            if (++block.count == GATHER_PIXELS)
                gather_flush(panel, &block);
        }
    }
    gather_flush(panel, &block);
}

// A patch whose weights would not stay in cache is taken a slice or a row at a time, each over all
// pixels. Where it is cut depends on the weights alone, so sums do not depend on the range. Nor do
// they on how many neighbouring pixels share a vector, which leaves the patches' overlap as it is.
static void gather_in_parts(const hc_geometry *geometry, gather_panel panel, hc_slice_box output,
                            hc_point first) {
    enum { CACHED_WEIGHTS = 1 << 16 };
    const gather_panel whole = panel;
    int64_t row_weights = panel.run * hc_ceil_div(panel.features, LANES) * LANES;
    hc_axis axis = geometry->axis[HC_X];
    int64_t counted = geometry->filters <= LANES && axis.patch > axis.stretch
                          ? row_weights / axis.patch * (axis.patch - axis.stretch + 1)
                          : row_weights;
    if (counted * panel.rows * panel.slices > CACHED_WEIGHTS)
        panel.slices = 1;
    if (counted * panel.rows > CACHED_WEIGHTS)
        panel.rows = 1;
    for (int z = 0; z < whole.slices; z += panel.slices) {
        for (int y = 0; y < whole.rows; y += panel.rows) {
            panel.weights = whole.weights + ((int64_t)z * whole.rows + y) * row_weights;
            panel.input.origin =
                whole.input.origin + z * whole.input.stride_z + y * whole.input.stride_y;
            gather_phase(geometry, &panel, output, first);
            panel.overwrites = false;
        }
    }
}

static void gather(const hc_geometry *geometry, const float *packed, hc_field input, float scale,
                   hc_slice_box output) {
    hc_shape cell = hc_cell_shape(geometry);
    int64_t taps = hc_element_size(hc_patch_shape(geometry));
    int64_t phase_size = taps * hc_ceil_div(cell.nf, LANES) * LANES;
    gather_panel panel = panel_of(geometry, input, scale);
    for (int y = output.y; y < output.y + hc_min(cell.ny, output.ny); y++) {
        for (int x = output.x; x < output.x + hc_min(cell.nx, output.nx); x++) {
            hc_point first = {.z = output.z, .y = y, .x = x};
            const float *phase = packed + hc_first_kernel(geometry, first) / cell.nf * phase_size;
            for (int feature = 0; feature < cell.nf; feature += PANEL_WIDTH) {
                hc_slice_box out = output;
                out.values += feature;
                panel.weights = phase + feature * taps;
                panel.features = hc_min(PANEL_WIDTH, cell.nf - feature);
                gather_in_parts(geometry, panel, out, first);
            }
        }
    }
}

#endif
