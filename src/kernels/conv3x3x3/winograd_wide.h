// Winograd's method along x too. A block is two tiles, and each row of a tile becomes 6 points.
//
// The weights keep their 3 taps along x, and become points only in registers. Stored as points they
// would be twice as large, and fetching them would take longer than their products.
#ifndef HC_KERNELS_CONV3X3X3_WINOGRAD_WIDE_H
#define HC_KERNELS_CONV3X3X3_WINOGRAD_WIDE_H

#include "kernels/conv3x3x3/winograd_panel.h"

// A pass over the input features sums half a row of a few tiles. The transformed inputs lie in the
// order of their use: [row][pass][run of LANES features][point][tile][feature in the run].
enum {
    BLOCK_TILES = HC_BLOCK_LENGTH / HC_BLOCK_SIDE,
    PASS_TILES = REGISTERS / 4,
    PASS_POINTS = SIDE / 2,
    PASS_SUMS = PASS_TILES * PASS_POINTS,
    RUN_INPUTS = PASS_SUMS * LANES,
    ROW_PASSES = HC_MOST_BLOCKS * BLOCK_TILES * SIDE / PASS_SUMS,
};

static int64_t wide_row(int features) {
    return (int64_t)ROW_PASSES * hc_ceil_div(features, LANES) * RUN_INPUTS + LANES;
}

KERNEL_INLINE int64_t pass_inputs(int64_t row_inputs) {
    return (row_inputs - LANES) / ROW_PASSES;
}

static __attribute__((noinline)) void transform_along_x(hc_field from, int64_t step,
                                                        float columns[SIDE][BLOCK_ROWS][LANES]) {
    for (int z = 0; z < SIDE; z++, from.origin += from.stride_z) {
        for (int y = 0; y < SIDE; y++) {
            const float *row = from.origin + y * from.stride_y;
            vec v[SIDE];
            UNROLLED for (int x = 0; x < SIDE; x++) v[x] = vec_load(row + x * step);
            transform_input_line(v, 1);
            scale_points(v, 1); // once here, and not each time that the weights become points
            UNROLLED for (int x = 0; x < SIDE; x++) vec_store(columns[x][z * SIDE + y], v[x]);
        }
    }
}

// One run of both tiles of a block, whose pixels are `step` floats apart.
static void transform_tiles(hc_field from, int64_t step, int64_t row_inputs, float *to) {
    _Alignas(vec) float columns[SIDE][BLOCK_ROWS][LANES];
    for (int tile = 0; tile < BLOCK_TILES; tile++, from.origin += HC_BLOCK_SIDE * step) {
        transform_along_x(from, step, columns);
        for (int64_t x = 0; x < SIDE; x++)
            transform_across((hc_field){columns[x][0], (int64_t)SIDE * LANES, LANES}, row_inputs,
                             to + x / PASS_POINTS * pass_inputs(row_inputs) +
                                 (x % PASS_POINTS * PASS_TILES + tile) * LANES);
    }
}

// Lanes beyond the last feature hold what follows in memory, and are never used.
static void transform_wide(volume_block at, int index, hc_field input, int features, float *to) {
    float padded[BLOCK_ROWS][LENGTH * LANES];
    hc_field inputs = inputs_of(at, input, features);
    int64_t tile = (int64_t)index * BLOCK_TILES, row = wide_row(features);
    to += tile / PASS_TILES * 2 * pass_inputs(row) + tile % PASS_TILES * LANES;
    for (int left = features; left > 0; left -= LANES, inputs.origin += LANES, to += RUN_INPUTS) {
        if (is_whole(at))
            transform_tiles(inputs, features, row, to);
        else
            transform_tiles(
                pad_inputs(at.size, inputs, features, hc_min(LANES, left), LANES, padded), LANES,
                row, to);
    }
}

typedef struct {
    vec of[PASS_POINTS][PASS_TILES];
} pass_sums;

typedef struct {
    const panel_job *job;
    const float *inputs, *weights;
    int64_t ahead;   // from each feature's weights to this pass's share of the next row's
    pass_sums *sums; // of both halves of the row
} row_pass;

KERNEL_INLINE void multiply_feature(const float *input, const float *weights, const int first_point,
                                    vec sum[PASS_POINTS][PASS_TILES]) {
    vec weight[SIDE];
    UNROLLED for (int64_t tap = 0; tap < TAPS; tap++) weight[tap] = vec_load(weights + tap * LANES);
    evaluate_taps(weight, 1);
    KEEP_IN_REGISTER(input);
    UNROLLED for (int x = 0; x < PASS_POINTS; x++) {
        UNROLLED for (int tile = 0; tile < PASS_TILES; tile++, input += LANES) {
            sum[x][tile] = vec_fma(vec_all(*input), weight[first_point + x], sum[x][tile]);
        }
    }
}

#define FOR_EACH_SUM                                                                               \
    UNROLLED for (int x = 0; x < PASS_POINTS; x++) UNROLLED for (int t = 0; t < PASS_TILES; t++)

// A run's first feature touches all its cache lines at once, so they are fetched a run early.
KERNEL_INLINE void multiply_features(const row_pass *pass, const int half,
                                     vec sum[PASS_POINTS][PASS_TILES]) {
    FOR_EACH_SUM sum[x][t] = vec_all(0);
    if (!pass->job->begins) {
        FOR_EACH_SUM sum[x][t] = pass->sums[half].of[x][t];
    }
    const float *run = pass->inputs, *next_run = run + RUN_INPUTS, *weights = pass->weights;
    for (int left = pass->job->features; left > 0; left -= LANES, run += RUN_INPUTS) {
        for (const float *input = run, *end = run + hc_min(LANES, left); input < end;
             input++, weights += (int64_t)TAPS * LANES, next_run += PASS_SUMS) {
            __builtin_prefetch(weights + pass->ahead);
            UNROLLED for (int f = 0; f < PASS_SUMS; f += LINE_FLOATS) {
                __builtin_prefetch(next_run + f);
            }
            multiply_feature(input, weights, half * PASS_POINTS, sum);
        }
    }
}

// Each half is a call, since within a larger function the compiler spills some of the sums.
static __attribute__((noinline)) void first_half(const row_pass *pass) {
    vec sum[PASS_POINTS][PASS_TILES];
    multiply_features(pass, 0, sum);
    pass_sums *kept = pass->sums;
    FOR_EACH_SUM kept->of[x][t] = sum[x][t];
}

static __attribute__((noinline)) void second_half(const row_pass *pass, float *products) {
    vec sum[PASS_POINTS][PASS_TILES];
    multiply_features(pass, 1, sum);
    pass_sums *kept = pass->sums;
    if (!pass->job->ends) {
        FOR_EACH_SUM kept[1].of[x][t] = sum[x][t];
        return;
    }
    UNROLLED for (int tile = 0; tile < PASS_TILES; tile++) {
        vec v[SIDE];
        UNROLLED for (int x = 0; x < PASS_POINTS; x++) {
            v[x] = kept[0].of[x][tile];
            v[x + PASS_POINTS] = sum[x][tile];
        }
        transform_output_line(v, 1);
        UNROLLED for (int x = 0; x < HC_BLOCK_SIDE; x++, products += LANES)
            vec_store(products, v[x]);
    }
}

static __attribute__((noinline)) void multiply_wide(const panel_job *job) {
    const int blocks_a_pass = HC_MOST_BLOCKS / ROW_PASSES;
    int passes = 2 * hc_ceil_div(job->blocks * BLOCK_TILES, PASS_TILES);
    pass_sums *sums = (pass_sums *)(job->scratch + SUMS_START);
    for (int64_t row = 0; row < BLOCK_ROWS; row++) {
        row_pass pass = {job, job->inputs + row * job->row_inputs,
                         job->weights + row * job->row_weights, job->row_weights};
        for (int i = 0; i < passes; i++) {
            fetch_next_blocks(job, row, i * blocks_a_pass, blocks_a_pass);
            pass.sums = job->begins && job->ends ? sums : sums + row * passes + i / 2 * 2;
            if (i % 2 == 0)
                first_half(&pass);
            else
                second_half(&pass, job->scratch + row * ROW_PRODUCTS +
                                       (int64_t)(i - 1) * blocks_a_pass * BLOCK_PRODUCTS);
            pass.inputs += pass_inputs(job->row_inputs);
            pass.ahead += TAPS * LANES / ROW_PASSES;
        }
    }
}

#endif
