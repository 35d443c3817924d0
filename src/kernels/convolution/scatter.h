// Scatter: for each pixel of a convolution's output, the filters of its non-zero features are
// summed in registers, and the sum is added to the pixel's patch once. Filters are read as flat
// arrays, so the vectors are full even with one or three channels.
//
// Where most features are active, several pixels share each load of weights, as in gather. The
// zeros that this includes change no sum, so the switch is made freely and never shows in a result.
#ifndef HC_KERNELS_CONVOLUTION_SCATTER_H
#define HC_KERNELS_CONVOLUTION_SCATTER_H

#include "kernels/simd/nonzero.h"

enum {
    SCATTER_BLOCK = SCATTER_VECTORS * LANES,
    RUN_PIXELS = 4 * GATHER_PIXELS,
    DENSE_FROM_PERCENT = 25,
};
_Static_assert(SCATTER_VECTORS % GATHER_VECTORS == 0, "a block is whole panels");

// Pixels of one row that share their filters and are not all zeros, for a span of features.
typedef struct {
    int count, features, nonzeros;
    const float *values[RUN_PIXELS];
    int64_t left[RUN_PIXELS]; // where the patch's rows start in the target's
    nonzero_set active[RUN_PIXELS];
    nonzero_list lists[RUN_PIXELS];
} pixel_run;

// What fits in registers of a patch: some whole rows, or a stretch of one.
typedef struct {
    const float *weights; // of the run's first feature
    int64_t patch_size;
    int rows, length;
    int64_t start; // within a row
    float *out;    // the first row of the target
    int64_t out_size, out_stride;
    float scale;
} patch_block;

KERNEL_INLINE void add_block(const patch_block *block, int64_t left, const float *sums) {
    int64_t start = left + block->start, first = hc_max64(0, start);
    int64_t count = hc_min64(block->out_size, start + block->length) - first;
    float *out = block->out + first;
    sums += first - start;
    vec scale = vec_all(block->scale);
    int rows = block->rows, length = block->length;
    int64_t out_stride = block->out_stride;
    FOR_EACH_VECTOR(
        count, for (int64_t row = 0; row < rows; row++) {
            vec_add_scaled(scale, vec_load(sums + row * length + at), out + row * out_stride + at,
                           lanes);
        });
}

KERNEL_INLINE void scatter_listed(const pixel_run *run, const patch_block *block,
                                  const int vectors) {
    _Alignas(vec) float sums[SCATTER_BLOCK + LANES];
    for (int p = 0; p < run->count; p++) {
        vec sum[SCATTER_VECTORS];
        UNROLLED for (int v = 0; v < vectors; v++) sum[v] = vec_all(0);
        for (int i = 0; i < run->lists[p].count; i++) {
            int feature = run->lists[p].feature[i];
            const float *weights = block->weights + feature * block->patch_size;
            vec input = vec_all(run->values[p][feature]);
            UNROLLED for (int v = 0; v < vectors; v++, weights += LANES) {
                sum[v] = vec_fma(input, vec_load(weights), sum[v]);
            }
        }
        UNROLLED for (int64_t v = 0; v < vectors; v++) vec_store(sums + v * LANES, sum[v]);
        vec_store(sums + (int64_t)vectors * LANES, vec_all(0));
        add_block(block, run->left[p], sums);
    }
}

static __attribute__((noinline)) void scatter_sparsely(const pixel_run *run,
                                                       const patch_block *block) {
    int needed = hc_ceil_div(block->rows * block->length, LANES);
    UNROLLED for (int vectors = SCATTER_VECTORS; vectors >= 1; vectors--) {
        if (needed == vectors)
            scatter_listed(run, block, vectors);
    }
}

typedef float block_sums[SCATTER_BLOCK + LANES];

// A run's last pixel is repeated to fill the registers.
KERNEL_INLINE void sum_densely(const pixel_run *run, int first, const float *weights,
                               int64_t patch_size, block_sums *sums, int at, const int vectors) {
    vec sum[GATHER_PIXELS][GATHER_VECTORS];
    const float *values[GATHER_PIXELS];
    UNROLLED for (int p = 0; p < GATHER_PIXELS; p++) {
        values[p] = run->values[hc_min(first + p, run->count - 1)];
        UNROLLED for (int v = 0; v < vectors; v++) sum[p][v] = vec_all(0);
    }
    for (int64_t f = 0; f < run->features; f++, weights += patch_size) {
        vec weight[GATHER_VECTORS];
        UNROLLED for (int64_t v = 0; v < vectors; v++) weight[v] = vec_load(weights + v * LANES);
        UNROLLED for (int p = 0; p < GATHER_PIXELS; p++) {
            vec input = vec_all(values[p][f]);
            UNROLLED for (int v = 0; v < vectors; v++) {
                sum[p][v] = vec_fma(input, weight[v], sum[p][v]);
            }
        }
    }
    UNROLLED for (int p = 0; p < GATHER_PIXELS; p++) {
        UNROLLED for (int v = 0; v < vectors; v++) {
            vec_store(&sums[first + p][at + v * LANES], sum[p][v]);
        }
    }
}

static __attribute__((noinline)) void scatter_densely(const pixel_run *run,
                                                      const patch_block *block) {
    _Alignas(vec) block_sums sums[RUN_PIXELS];
    int size = block->rows * block->length;
    for (int at = 0; at < size; at += GATHER_VECTORS * LANES) {
        int needed = hc_min(GATHER_VECTORS, hc_ceil_div(size - at, LANES));
        for (int first = 0; first < run->count; first += GATHER_PIXELS) {
            UNROLLED for (int vectors = GATHER_VECTORS; vectors >= 1; vectors--) {
                if (needed == vectors)
                    sum_densely(run, first, block->weights + at, block->patch_size, sums, at,
                                vectors);
            }
        }
    }
    for (int p = 0; p < run->count; p++) {
        vec_store(sums[p] + size, vec_all(0));
        add_block(block, run->left[p], sums[p]);
    }
}

// `patch` has all the rows that land in the target, at their full length.
static void scatter_run(pixel_run *run, patch_block patch) {
    int padded = hc_ceil_div(run->count, GATHER_PIXELS) * GATHER_PIXELS;
    bool is_dense = run->nonzeros * 100 >= DENSE_FROM_PERCENT * padded * run->features;
    for (int p = 0; !is_dense && p < run->count; p++)
        list_marked(&run->active[p], 0, run->features, &run->lists[p]);
    int rows = hc_max(1, SCATTER_BLOCK / patch.length);
    for (int64_t row = 0; row < patch.rows; row += rows) {
        patch_block block = patch;
        block.rows = hc_min(rows, patch.rows - (int)row);
        block.out += row * patch.out_stride;
        // From the right, so that each sum takes the pixels in order wherever a run ends.
        block.start = (patch.length - 1) / SCATTER_BLOCK * (int64_t)SCATTER_BLOCK;
        for (; block.start >= 0; block.start -= SCATTER_BLOCK) {
            block.weights = patch.weights + row * patch.length + block.start;
            block.length = (int)hc_min64(SCATTER_BLOCK, patch.length - block.start);
            (is_dense ? scatter_densely : scatter_sparsely)(run, &block);
        }
    }
}

// Takes every pixel of one place in the unit cell, from `pixels.first` on. `x` is the target's.
static void scatter_pixels(const hc_geometry *geometry, const float *row, hc_span pixels, int x,
                           int features, patch_block patch) {
    hc_axis axis = geometry->axis[HC_X];
    int64_t left = (int64_t)(hc_head(axis, pixels.first) - x) * geometry->channels;
    pixel_run run;
    run.features = features;
    for (int at = pixels.first; at < pixels.end;) {
        run.count = run.nonzeros = 0;
        for (; at < pixels.end && run.count < RUN_PIXELS; at += axis.shrink) {
            run.values[run.count] = row + (int64_t)at * geometry->filters;
            run.left[run.count] = left;
            int found = find_nonzero(run.values[run.count], features, &run.active[run.count]);
            run.nonzeros += found;
            run.count += found > 0;
            left += (int64_t)axis.stretch * geometry->channels;
        }
        if (run.count > 0)
            scatter_run(&run, patch);
    }
}

static void scatter_row(const hc_geometry *geometry, const float *weights, const float *row,
                        hc_point at, float scale, hc_slice_box input) {
    const hc_axis *axis = geometry->axis, along_x = axis[HC_X];
    int top = hc_head(axis[HC_Y], at.y);
    hc_span rows = clip_patch(axis[HC_Y], top, input.y, input.ny);
    patch_block patch = {.rows = rows.end - rows.first,
                         .length = along_x.patch * geometry->channels,
                         .out = input.values + (top + rows.first - input.y) * input.stride_y,
                         .out_size = (int64_t)input.nx * geometry->channels,
                         .out_stride = input.stride_y,
                         .scale = scale};
    patch.patch_size = (int64_t)patch.length * axis[HC_Y].patch * axis[HC_Z].patch;
    int64_t slice = input.z - hc_head(axis[HC_Z], at.z);
    weights += (slice * axis[HC_Y].patch + rows.first) * patch.length;

    hc_span sources = hc_sources(along_x, input.x, input.nx);
    for (at.x = sources.first; at.x < sources.first + along_x.shrink; at.x++) {
        for (int first = 0; first < geometry->filters; first += NONZERO_CAPACITY) {
            patch.weights = weights + (hc_first_kernel(geometry, at) + first) * patch.patch_size;
            scatter_pixels(geometry, row + first, (hc_span){at.x, sources.end}, input.x,
                           hc_min(NONZERO_CAPACITY, geometry->filters - first), patch);
        }
    }
}

static void scatter(const hc_geometry *geometry, const float *weights, hc_field output, float scale,
                    hc_slice_box input) {
    hc_span slices = hc_sources(geometry->axis[HC_Z], input.z, 1);
    hc_span rows = hc_sources(geometry->axis[HC_Y], input.y, input.ny);
    for (int z = slices.first; z < slices.end; z++)
        for (int y = rows.first; y < rows.end; y++)
            scatter_row(geometry, weights,
                        output.origin + z * output.stride_z + y * output.stride_y,
                        (hc_point){.z = z, .y = y}, scale, input);
}

#endif
