// 1D Winograd along y (hc_winograd_1d). Each point is an ordinary gather, from transformed rows.
#ifndef HC_KERNELS_CONVOLUTION_WINOGRAD_1D_H
#define HC_KERNELS_CONVOLUTION_WINOGRAD_1D_H

#include "kernels/convolution/gather.h"

// Some Winograd tiles of one slice, over a stretch of x. Scratch holds their transformed inputs as
// [point][patch slice][tile][patch row], and one panel's products as [point][tile][x].
typedef struct {
    const hc_winograd_1d *plan;
    hc_span tiles, x;
    int64_t row_size, slice_size, point_size;
    float *inputs, *products;
} tile_batch;

enum { BATCH_PIXELS = 48, POINT_PRODUCTS = BATCH_PIXELS * PANEL_WIDTH + LANES };

static int64_t input_length(const hc_winograd_1d *plan, int pixels) {
    hc_axis axis = plan->geometry.axis[HC_X];
    return ((int64_t)(pixels - 1) * axis.stretch + axis.patch) * plan->geometry.channels;
}

static tile_batch plan_batch(const hc_winograd_1d *plan, hc_span tiles, hc_span x) {
    tile_batch batch = {plan, tiles, x};
    batch.row_size = (input_length(plan, x.end - x.first) + LANES - 1) / LANES * LANES;
    batch.slice_size = batch.row_size * plan->patch_rows * (tiles.end - tiles.first);
    batch.point_size = batch.slice_size * plan->geometry.axis[HC_Z].patch;
    return batch;
}

// A long row is cut evenly, and short ones are taken several at a time.
static hc_point batch_extent(int nx) {
    int parts = hc_ceil_div(nx, BATCH_PIXELS);
    int pixels = hc_min(nx, hc_ceil_div(nx, parts * GATHER_PIXELS) * GATHER_PIXELS);
    return (hc_point){.y = BATCH_PIXELS / pixels, .x = pixels};
}

static int64_t winograd_1d_scratch(const hc_winograd_1d *plan) {
    hc_point most = batch_extent(plan->size.x);
    tile_batch batch = plan_batch(plan, (hc_span){0, most.y}, (hc_span){0, most.x});
    return plan->points * (POINT_PRODUCTS + batch.point_size);
}

// Rows from the one numbered `rows` on lie beyond the halo, and count as zeros.
KERNEL_INLINE void transform_tile_inputs(const tile_batch *batch, const float *from, int64_t step,
                                         int rows, float *to, const int points) {
    const hc_winograd_1d *plan = batch->plan;
    for (int64_t at = 0; at < batch->row_size; at += LANES) {
        vec row[HC_MOST_POINTS];
        UNROLLED for (int i = 0; i < points; i++) {
            row[i] = i < rows ? vec_load(from + i * step + at) : vec_all(0);
        }
        UNROLLED for (int point = 0; point < points; point++) {
            vec sum = vec_all(0);
            UNROLLED for (int i = 0; i < points; i++) {
                sum = vec_fma(vec_all(plan->input[point][i]), row[i], sum);
            }
            vec_store(to + point * batch->point_size + at, sum);
        }
    }
}

static void transform_tile(const tile_batch *batch, const float *slice, int64_t stride_y, int tile,
                           float *to) {
    const hc_winograd_1d *plan = batch->plan;
    hc_axis axis = plan->geometry.axis[HC_Y];
    int end = hc_head(axis, hc_min(plan->size.y, (tile + 1) * HC_WINOGRAD_ROWS) - 1) + axis.patch;
    for (int row = 0; row < plan->patch_rows; row++, to += batch->row_size) {
        int y = hc_head(axis, tile * HC_WINOGRAD_ROWS + row / axis.stretch * plan->taps) +
                row % axis.stretch;
        int rows = hc_ceil_div(hc_max(0, end - y), axis.stretch);
        const float *from = slice + y * stride_y;
        if (plan->points == HC_MOST_POINTS)
            transform_tile_inputs(batch, from, axis.stretch * stride_y, rows, to, HC_MOST_POINTS);
        else
            transform_tile_inputs(batch, from, axis.stretch * stride_y, rows, to,
                                  HC_MOST_POINTS - 1);
    }
}

static void transform_batch(const tile_batch *batch, hc_field input, int z) {
    const hc_geometry *geometry = &batch->plan->geometry;
    const float *slice =
        input.origin + hc_head(geometry->axis[HC_Z], z) * input.stride_z +
        (int64_t)hc_head(geometry->axis[HC_X], batch->x.first) * geometry->channels;
    float *to = batch->inputs;
    for (int tap = 0; tap < geometry->axis[HC_Z].patch; tap++, slice += input.stride_z) {
        for (int tile = batch->tiles.first; tile < batch->tiles.end; tile++) {
            transform_tile(batch, slice, input.stride_y, tile, to);
            to += batch->row_size * batch->plan->patch_rows;
        }
    }
}

// Returns the next panel's weights.
static const float *multiply_tiles(const tile_batch *batch, const float *weights, int features) {
    hc_geometry geometry = batch->plan->geometry;
    int rows = batch->plan->patch_rows;
    geometry.axis[HC_Z].pad = geometry.axis[HC_X].pad = 0;
    geometry.axis[HC_Y] = (hc_axis){1, rows, rows, 0};
    geometry.filters = hc_ceil_div(features, LANES) * LANES;
    gather_panel panel =
        panel_of(&geometry, (hc_field){NULL, batch->slice_size, batch->row_size}, 1);
    panel.features = geometry.filters;
    panel.overwrites = true;
    for (int point = 0; point < batch->plan->points; point++) {
        panel.weights = weights;
        panel.input.origin = batch->inputs + point * batch->point_size;
        int nx = batch->x.end - batch->x.first;
        hc_slice_box products = {batch->products + (int64_t)point * POINT_PRODUCTS,
                                 (int64_t)nx * geometry.filters,
                                 .ny = batch->tiles.end - batch->tiles.first, .nx = nx};
        gather_in_parts(&geometry, panel, products, (hc_point){.x = 0});
        weights += panel.run * panel.rows * panel.slices * panel.features;
    }
    return weights;
}

KERNEL_INLINE void add_tile_outputs(const hc_winograd_1d *plan, const float *products, hc_span rows,
                                    vec scale, bool overwrites, float *out, int64_t stride_y,
                                    int lanes) {
    vec product[HC_MOST_POINTS];
    UNROLLED for (int point = 0; point < HC_MOST_POINTS; point++) {
        product[point] = point < HC_MOST_POINTS - 1 || point < plan->points
                             ? vec_load(products + (int64_t)point * POINT_PRODUCTS)
                             : vec_all(0);
    }
    UNROLLED for (int row = 0; row < HC_WINOGRAD_ROWS; row++) {
        if (row < rows.first || row >= rows.end)
            continue;
        vec sum = vec_all(0);
        UNROLLED for (int point = 0; point < HC_MOST_POINTS; point++) {
            sum = vec_fma(vec_all(plan->output[row][point]), product[point], sum);
        }
        if (overwrites)
            vec_store_some(out + row * stride_y, vec_fma(scale, sum, vec_all(0)), lanes);
        else
            vec_add_scaled(scale, sum, out + row * stride_y, lanes);
    }
}

static void add_tiles(const tile_batch *batch, int features, float scale, bool overwrites,
                      hc_slice_box output) {
    const hc_winograd_1d *plan = batch->plan;
    int64_t nf = plan->geometry.filters, width = (int64_t)hc_ceil_div(features, LANES) * LANES;
    const float *products = batch->products;
    for (int tile = batch->tiles.first; tile < batch->tiles.end; tile++) {
        int top = tile * HC_WINOGRAD_ROWS - output.y;
        hc_span rows = {-top, output.ny - top};
        for (int x = batch->x.first; x < batch->x.end; x++, products += width) {
            float *out = output.values + top * output.stride_y + (x - output.x) * nf;
            FOR_EACH_VECTOR(features,
                            add_tile_outputs(plan, products + at, rows, vec_all(scale), overwrites,
                                             out + at, output.stride_y, lanes));
        }
    }
}

static void winograd_1d(const hc_winograd_1d *plan, const float *transformed, hc_field input,
                        float scale, hc_slice_box output, bool overwrites, float *scratch) {
    hc_point most = batch_extent(plan->size.x);
    int end = hc_ceil_div(output.y + output.ny, HC_WINOGRAD_ROWS), nf = plan->geometry.filters;
    for (int tile = output.y / HC_WINOGRAD_ROWS; tile < end; tile += most.y) {
        for (int x = output.x; x < output.x + output.nx; x += most.x) {
            tile_batch batch = plan_batch(plan, (hc_span){tile, hc_min(end, tile + most.y)},
                                          (hc_span){x, hc_min(output.x + output.nx, x + most.x)});
            batch.products = scratch;
            batch.inputs = scratch + (int64_t)plan->points * POINT_PRODUCTS;
            transform_batch(&batch, input, output.z);
            const float *weights = transformed;
            for (int first = 0; first < nf; first += PANEL_WIDTH) {
                hc_slice_box out = output;
                out.values += first;
                weights = multiply_tiles(&batch, weights, hc_min(PANEL_WIDTH, nf - first));
                add_tiles(&batch, hc_min(PANEL_WIDTH, nf - first), scale, overwrites, out);
            }
        }
    }
}

#endif
