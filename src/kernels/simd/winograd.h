// A 3 x 3 x 3 convolution, its bias and its max-pool by Winograd's F(4,3) along z and y.
//
// A brick's 36 rows of input become 36 transformed rows, its points. Each is convolved along x with
// that point's weights, and the results give 16 rows of output, for a quarter of the products.
// Since x is left alone, even an input with few features is transformed in full vectors.
#ifndef HC_KERNELS_SIMD_WINOGRAD_H
#define HC_KERNELS_SIMD_WINOGRAD_H

#include "kernels/simd/winograd_weights.h"

enum { OUTPUT_ROWS = HC_BRICK_SIDE * HC_BRICK_SIDE };

// A transformed row is [run of input features][pixel][feature in the run]. Scratch holds the rows
// and the products as [point][brick].
typedef struct {
    int64_t features;
    int run;
    int64_t row_size, input_stride, product_stride;
    float *inputs, *products;
} winograd_plan;

// The odd vectors keep the points of one pixel out of each other's cache sets.
static winograd_plan plan_winograd(const hc_geometry *window, int64_t bricks) {
    winograd_plan plan = {window->post_features, hc_min(LANES, window->post_features)};
    plan.row_size = (int64_t)hc_ceil_div(window->post_features, LANES) *
                    hc_ceil_div(LENGTH * plan.run, LANES) * LANES;
    plan.input_stride = (bricks * plan.row_size / LANES | 1) * LANES;
    plan.product_stride = bricks * HC_BRICK_LENGTH * WINOGRAD_PANEL + LANES;
    return plan;
}

static int64_t winograd_scratch(const hc_geometry *window, int bricks) {
    winograd_plan plan = plan_winograd(window, bricks);
    return BRICK_ROWS * (plan.input_stride + plan.product_stride);
}

KERNEL_INLINE void transform_input(hc_field from, float *to, int64_t point_stride, int lanes) {
    vec v[BRICK_ROWS];
    UNROLLED for (int64_t z = 0; z < SIDE; z++) {
        UNROLLED for (int y = 0; y < SIDE; y++) {
            v[z * SIDE + y] =
                vec_load_some(from.origin + z * from.stride_z + y * from.stride_y, lanes);
        }
        transform_input_line(v + z * SIDE, 1);
    }
    UNROLLED for (int y = 0; y < SIDE; y++) {
        transform_input_line(v + y, SIDE);
        UNROLLED for (int z = 0; z < SIDE; z++) {
            vec_store(to + (z * SIDE + y) * point_stride, v[z * SIDE + y]);
        }
    }
}

// Takes `count` vectors from each row, `step` floats apart.
static __attribute__((noinline)) void transform_rows(hc_field from, int64_t step, int count,
                                                     float *to, int64_t point_stride) {
    for (int i = 0; i < count; i++, from.origin += step, to += LANES)
        transform_input(from, to, point_stride, LANES);
}

// An incomplete brick is first copied beside zeros.
static void transform_padded(const winograd_plan *plan, brick at, hc_field inputs, int lanes,
                             float *to) {
    float rows[BRICK_ROWS][LENGTH * LANES] = {{0}};
    for (int z = 0; z < at.size.z + TAPS - 1; z++)
        for (int y = 0; y < at.size.y + TAPS - 1; y++)
            for (int64_t x = 0; x < at.size.x + TAPS - 1; x++)
                memcpy(&rows[z * SIDE + y][x * plan->run],
                       inputs.origin + z * inputs.stride_z + y * inputs.stride_y +
                           x * plan->features,
                       (size_t)lanes * sizeof(float));
    hc_field padded = {rows[0], (int64_t)SIDE * LENGTH * LANES, (int64_t)LENGTH * LANES};
    transform_rows(padded, LANES, hc_ceil_div(LENGTH * plan->run, LANES), to, plan->input_stride);
}

// Lanes beyond the last feature hold what follows in memory, and are never used.
static void transform_brick(const winograd_plan *plan, brick at, hc_field pre, float *to) {
    hc_field inputs = inputs_of(at, pre, plan->features);
    for (int64_t first = 0; first < plan->features; first += LANES) {
        if (is_whole(at))
            transform_rows(inputs, hc_max64(LANES, plan->features),
                           hc_ceil_div(LENGTH * plan->run, LANES), to, plan->input_stride);
        else
            transform_padded(plan, at, inputs, (int)hc_min64(LANES, plan->features - first), to);
        inputs.origin += LANES;
        to += (int64_t)LENGTH * LANES;
    }
}

// Each input is loaded once for the three taps that use it.
KERNEL_INLINE void multiply_feature(const float *input, int64_t run, const float *weights,
                                    vec sum[HC_BRICK_LENGTH][PANEL_VECTORS]) {
    vec weight[TAPS][PANEL_VECTORS];
    UNROLLED for (int tap = 0; tap < TAPS; tap++) {
        UNROLLED for (int v = 0; v < PANEL_VECTORS; v++, weights += LANES) {
            weight[tap][v] = vec_load(weights);
        }
    }
    UNROLLED for (int x = 0; x < LENGTH; x++) {
        vec value = vec_all(input[x * run]);
        UNROLLED for (int tap = 0; tap < TAPS; tap++) {
            if (x - tap < 0 || x - tap >= HC_BRICK_LENGTH)
                continue;
            UNROLLED for (int v = 0; v < PANEL_VECTORS; v++) {
                sum[x - tap][v] = vec_fma(value, weight[tap][v], sum[x - tap][v]);
            }
        }
    }
}

// The next point's weights are fetched a little at a time, from `ahead` on.
KERNEL_INLINE void multiply_row(const float *row, int64_t features, const int run,
                                const float *weights, const float *ahead, float *out) {
    vec sum[HC_BRICK_LENGTH][PANEL_VECTORS];
    UNROLLED for (int x = 0; x < HC_BRICK_LENGTH; x++) {
        UNROLLED for (int v = 0; v < PANEL_VECTORS; v++) sum[x][v] = vec_all(0);
    }
    for (; features > 0; features -= LANES, row += (int64_t)LENGTH * LANES) {
        for (const float *input = row, *end = row + hc_min64(LANES, features); input < end;
             input++, weights += (int64_t)TAPS * WINOGRAD_PANEL, ahead += LANES) {
            __builtin_prefetch(ahead, 0, 2);
            multiply_feature(input, run, weights, sum);
        }
    }
    UNROLLED for (int x = 0; x < HC_BRICK_LENGTH; x++) {
        UNROLLED for (int v = 0; v < PANEL_VECTORS; v++, out += LANES) vec_store(out, sum[x][v]);
    }
}

KERNEL_INLINE void multiply_points(const winograd_plan *plan, int64_t bricks, const int run,
                                   const float *weights) {
    int64_t size = plan->features * TAPS * WINOGRAD_PANEL;
    for (int point = 0; point < BRICK_ROWS; point++, weights += size)
        for (int64_t b = 0; b < bricks; b++)
            multiply_row(plan->inputs + point * plan->input_stride + b * plan->row_size,
                         plan->features, run, weights, weights + size + b * plan->features * LANES,
                         plan->products + point * plan->product_stride +
                             b * HC_BRICK_LENGTH * WINOGRAD_PANEL);
}

static __attribute__((noinline)) void multiply_panel(const winograd_plan *plan, int64_t bricks,
                                                     const float *weights) {
    if (plan->run == LANES)
        multiply_points(plan, bricks, LANES, weights);
    else
        multiply_points(plan, bricks, plan->run, weights);
}

// One vector of features at one x of a brick, as [z][y].
KERNEL_INLINE void transform_output(const float *products, int64_t point_stride, vec *out) {
    vec v[BRICK_ROWS];
    UNROLLED for (int64_t z = 0; z < SIDE; z++) {
        UNROLLED for (int y = 0; y < SIDE; y++, products += point_stride) {
            v[z * SIDE + y] = vec_load(products);
        }
        transform_output_line(v + z * SIDE, 1);
    }
    UNROLLED for (int y = 0; y < HC_BRICK_SIDE; y++) {
        transform_output_line(v + y, SIDE);
        UNROLLED for (int z = 0; z < HC_BRICK_SIDE; z++) {
            out[z * HC_BRICK_SIDE + y] = v[z * SIDE + y];
        }
    }
}

// One vector of features of a brick's outputs, and where they go.
typedef struct {
    vec values[HC_BRICK_LENGTH][OUTPUT_ROWS];
    vec bias;
    int64_t first, stride[HC_AXES];
    int lanes;
} brick_output;

static void store_outputs(const hc_cube_convolution *job, brick at, const brick_output *out) {
    for (int z = 0; z < at.size.z; z++)
        for (int y = 0; y < at.size.y; y++)
            for (int x = 0; x < at.size.x; x++)
                vec_store_some(job->values + out->first + z * out->stride[HC_Z] +
                                   y * out->stride[HC_Y] + x * out->stride[HC_X],
                               out->values[x][z * HC_BRICK_SIDE + y] + out->bias, out->lanes);
}

// A NaN among the inputs spreads to the first place of some block, so none is hidden.
KERNEL_INLINE void store_maximum(const hc_cube_convolution *job, const brick_output *out,
                                 hc_point block, int lanes) {
    vec top = vec_all(0), top_place = vec_all(0);
    UNROLLED for (int place = 0; place < 8; place++) {
        vec value = out->values[2 * block.x + place % 2][(2 * block.z + place / 4) * HC_BRICK_SIDE +
                                                         2 * block.y + place / 2 % 2];
        top = place == 0 ? value : top;
        top_place = vec_select_below(top, value, vec_all((float)place), top_place);
        top = vec_select_below(top, value, value, top);
    }
    int64_t offset = out->first + block.z * out->stride[HC_Z] + block.y * out->stride[HC_Y] +
                     block.x * out->stride[HC_X];
    vec_store_some(job->values + offset, top + out->bias, lanes);
    vec_store_bytes(job->winners + offset, top_place, lanes);
}

KERNEL_INLINE void store_maxima(const hc_cube_convolution *job, brick at, const brick_output *out,
                                int lanes) {
    for (hc_point block = {.z = 0}; block.z < at.size.z / 2; block.z++)
        for (block.y = 0; block.y < at.size.y / 2; block.y++)
            for (block.x = 0; block.x < at.size.x / 2; block.x++)
                store_maximum(job, out, block, lanes);
}

static __attribute__((noinline)) void finish_brick(const hc_cube_convolution *job, brick at,
                                                   int feature, const float *products,
                                                   int64_t point_stride) {
    brick_output out;
    for (int64_t x = 0; x < at.size.x; x++)
        transform_output(products + x * WINOGRAD_PANEL, point_stride, out.values[x]);
    out.lanes = hc_min(LANES, job->window->pre_features - feature);
    out.bias = vec_load_some(job->bias + feature, out.lanes);
    out.first = feature;
    int64_t stride = job->window->pre_features;
    for (int a = HC_X; a >= HC_Z; a--) {
        out.stride[a] = stride;
        out.first += at.corner.at[a] / job->pool * stride;
        stride *= job->size.at[a] / job->pool;
    }
    if (job->pool == 1)
        store_outputs(job, at, &out);
    else if (out.lanes == LANES)
        store_maxima(job, at, &out, LANES);
    else
        store_maxima(job, at, &out, out.lanes);
}

static void winograd(const hc_cube_convolution *job, hc_bricks bricks, hc_span panels,
                     float *scratch) {
    int64_t count = bricks.end - bricks.first;
    winograd_plan plan = plan_winograd(job->window, count);
    plan.inputs = scratch;
    plan.products = scratch + BRICK_ROWS * plan.input_stride;
    for (int64_t b = 0; b < count; b++)
        transform_brick(&plan, brick_at(job->size, bricks.first + b), job->pre,
                        plan.inputs + b * plan.row_size);
    for (int panel = panels.first; panel < panels.end; panel++) {
        multiply_panel(&plan, count,
                       job->transformed + point_weights(job->window) * BRICK_ROWS * panel);
        int first = panel * WINOGRAD_PANEL;
        for (int64_t b = 0; b < count; b++) {
            brick at = brick_at(job->size, bricks.first + b);
            for (int f = 0; f < hc_min(WINOGRAD_PANEL, job->window->pre_features - first);
                 f += LANES)
                finish_brick(job, at, first + f,
                             plan.products + b * HC_BRICK_LENGTH * WINOGRAD_PANEL + f,
                             plan.product_stride);
        }
    }
}

#endif
