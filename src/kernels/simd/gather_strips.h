// Gather by strips (kernels/strips.h). Each point is an ordinary gather, from transformed rows.
#ifndef HC_KERNELS_SIMD_GATHER_STRIPS_H
#define HC_KERNELS_SIMD_GATHER_STRIPS_H

#include "kernels/simd/gather.h"

// Some strips of one slice, over a stretch of x. Scratch holds their transformed inputs as
// [point][window slice][strip][window row], and one panel's products as [point][strip][x].
typedef struct {
    const hc_strips *plan;
    hc_span strips, x;
    int64_t row_size, slice_size, point_size;
    float *inputs, *products;
} strip_batch;

enum { POINT_PRODUCTS = HC_STRIP_PIXELS * PANEL_WIDTH + LANES };

static int64_t input_length(const hc_strips *plan, int pixels) {
    hc_axis axis = plan->window.axis[HC_X];
    return ((int64_t)(pixels - 1) * axis.stretch + axis.patch) * plan->window.post_features;
}

static strip_batch plan_batch(const hc_strips *plan, hc_span strips, hc_span x) {
    strip_batch batch = {plan, strips, x};
    batch.row_size = (input_length(plan, x.end - x.first) + LANES - 1) / LANES * LANES;
    batch.slice_size = batch.row_size * hc_strip_window_rows(plan) * (strips.end - strips.first);
    batch.point_size = batch.slice_size * plan->window.axis[HC_Z].patch;
    return batch;
}

// A long row is cut evenly, and short ones are taken several at a time.
static hc_point batch_extent(int nx) {
    int parts = hc_ceil_div(nx, HC_STRIP_PIXELS);
    int pixels = hc_min(nx, hc_ceil_div(nx, parts * GATHER_PIXELS) * GATHER_PIXELS);
    return (hc_point){.y = HC_STRIP_PIXELS / pixels, .x = pixels};
}

static int64_t strip_scratch(const hc_strips *plan, int nx) {
    hc_point most = batch_extent(nx);
    strip_batch batch = plan_batch(plan, (hc_span){0, most.y}, (hc_span){0, most.x});
    return plan->points * (POINT_PRODUCTS + batch.point_size);
}

// Rows from the one numbered `rows` on lie beyond the halo, and count as zeros.
KERNEL_INLINE void transform_strip_inputs(const strip_batch *batch, const float *from, int64_t step,
                                          int rows, float *to, const int points) {
    const hc_strips *plan = batch->plan;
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

static void transform_strip(const strip_batch *batch, const float *slice, int64_t stride_y,
                            int strip, int ny, float *to) {
    const hc_strips *plan = batch->plan;
    hc_axis axis = plan->window.axis[HC_Y];
    int end = hc_head(axis, hc_min(ny, (strip + 1) * HC_STRIP_ROWS) - 1) + axis.patch;
    for (int row = 0; row < hc_strip_window_rows(plan); row++, to += batch->row_size) {
        int y = hc_head(axis, strip * HC_STRIP_ROWS + row / axis.stretch * plan->taps) +
                row % axis.stretch;
        int rows = hc_ceil_div(hc_max(0, end - y), axis.stretch);
        const float *from = slice + y * stride_y;
        if (plan->points == HC_MOST_POINTS)
            transform_strip_inputs(batch, from, axis.stretch * stride_y, rows, to, HC_MOST_POINTS);
        else
            transform_strip_inputs(batch, from, axis.stretch * stride_y, rows, to,
                                   HC_MOST_POINTS - 1);
    }
}

static void transform_batch(const strip_batch *batch, hc_field pre, int z, int ny) {
    const hc_geometry *window = &batch->plan->window;
    const float *slice =
        pre.origin + hc_head(window->axis[HC_Z], z) * pre.stride_z +
        (int64_t)hc_head(window->axis[HC_X], batch->x.first) * window->post_features;
    float *to = batch->inputs;
    for (int tap = 0; tap < window->axis[HC_Z].patch; tap++, slice += pre.stride_z) {
        for (int strip = batch->strips.first; strip < batch->strips.end; strip++) {
            transform_strip(batch, slice, pre.stride_y, strip, ny, to);
            to += batch->row_size * hc_strip_window_rows(batch->plan);
        }
    }
}

// Returns the next panel's weights.
static const float *multiply_strips(const strip_batch *batch, const float *weights, int features) {
    hc_geometry back = batch->plan->window;
    int rows = hc_strip_window_rows(batch->plan);
    back.axis[HC_Z].pad = back.axis[HC_X].pad = 0;
    back.axis[HC_Y] = (hc_axis){1, rows, rows, 0};
    back.pre_features = hc_ceil_div(features, LANES) * LANES;
    gather_panel panel = panel_of(&back, (hc_field){NULL, batch->slice_size, batch->row_size}, 1);
    panel.features = back.pre_features;
    panel.overwrites = true;
    for (int point = 0; point < batch->plan->points; point++) {
        panel.weights = weights;
        panel.pre.origin = batch->inputs + point * batch->point_size;
        hc_rows products = {batch->products + (int64_t)point * POINT_PRODUCTS, 0, 0,
                            batch->strips.end - batch->strips.first, batch->x.end - batch->x.first};
        gather_in_parts(&back, panel, products, (hc_point){.x = 0});
        weights += panel.run * panel.rows * panel.slices * panel.features;
    }
    return weights;
}

KERNEL_INLINE void add_strip_outputs(const hc_strips *plan, const float *products, hc_span rows,
                                     vec scale, bool overwrites, float *out, int64_t stride_y,
                                     int lanes) {
    vec product[HC_MOST_POINTS];
    UNROLLED for (int point = 0; point < HC_MOST_POINTS; point++) {
        product[point] = point < HC_MOST_POINTS - 1 || point < plan->points
                             ? vec_load(products + (int64_t)point * POINT_PRODUCTS)
                             : vec_all(0);
    }
    UNROLLED for (int row = 0; row < HC_STRIP_ROWS; row++) {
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

static void add_strips(const strip_batch *batch, int features, float scale, bool overwrites,
                       hc_rows post) {
    const hc_strips *plan = batch->plan;
    int64_t nf = plan->window.pre_features, width = (int64_t)hc_ceil_div(features, LANES) * LANES;
    const float *products = batch->products;
    for (int strip = batch->strips.first; strip < batch->strips.end; strip++) {
        int top = strip * HC_STRIP_ROWS - post.y;
        hc_span rows = {-top, post.count - top};
        for (int x = batch->x.first; x < batch->x.end; x++, products += width) {
            float *out = post.values + ((int64_t)top * post.nx + x) * nf;
            FOR_EACH_VECTOR(features, add_strip_outputs(plan, products + at, rows, vec_all(scale),
                                                        overwrites, out + at, post.nx * nf, lanes));
        }
    }
}

static void gather_strips(const hc_strips *plan, const float *transformed, hc_field pre,
                          float scale, hc_rows post, bool overwrites, int ny, float *scratch) {
    hc_point most = batch_extent(post.nx);
    int end = hc_ceil_div(post.y + post.count, HC_STRIP_ROWS), nf = plan->window.pre_features;
    for (int strip = post.y / HC_STRIP_ROWS; strip < end; strip += most.y) {
        for (int x = 0; x < post.nx; x += most.x) {
            strip_batch batch = plan_batch(plan, (hc_span){strip, hc_min(end, strip + most.y)},
                                           (hc_span){x, hc_min(post.nx, x + most.x)});
            batch.products = scratch;
            batch.inputs = scratch + (int64_t)plan->points * POINT_PRODUCTS;
            transform_batch(&batch, pre, post.z, ny);
            const float *weights = transformed;
            for (int first = 0; first < nf; first += PANEL_WIDTH) {
                hc_rows out = post;
                out.values += first;
                weights = multiply_strips(&batch, weights, hc_min(PANEL_WIDTH, nf - first));
                add_strips(&batch, hc_min(PANEL_WIDTH, nf - first), scale, overwrites, out);
            }
        }
    }
}

#endif
