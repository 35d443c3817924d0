// The kernels of a Conv3DConn against naive loops, on random shapes.
#include "tests/support/unit.h"

enum { TRIALS = 40, HALO = 2 };

typedef struct {
    hc_pool pool;
    hc_geometry window;
    int side;              // of a pooling block
    hc_shape pooled, taps; // the latter with the input features
    hc_tensor input;
    float *weights, *gradient;
    uint8_t *winners;
} problem;

static float *floats(problem *p, int64_t count) {
    float *values = hc_pool_alloc(&p->pool, count + HC_TENSOR_SLACK, sizeof *values);
    if (!values)
        abort();
    return values;
}

static float *randomise(hc_taus *random, float *values, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        values[i] = random_value(random);
    return values;
}

static int64_t padded_size(const hc_tensor *tensor) {
    return hc_shape_size(hc_shape_with_halo(tensor->shape, tensor->halo));
}

static int64_t halo_size(const hc_tensor *tensor) {
    return hc_tensor_offset(tensor, 0, HALO, HALO, HALO);
}

static int64_t weight_count(const problem *p) {
    return p->pooled.nf * hc_element_size(p->taps);
}

// Wide features come with small volumes, which keeps the naive loops short.
static problem make_problem(uint32_t seed, bool for_winograd) {
    static const int features[] = {1, 2, 3, 4, 5, 17, 32, 70, 130};
    hc_taus random = hc_taus_seeded((uint32_t)hc_scramble(seed, 0));
    int stride = for_winograd ? 1 : random_int(&random, 1, 2);
    problem p = {.side =
                     for_winograd ? 2 - (seed % 4 == 2) : random_int(&random, 1, HC_LARGEST_POOL)};
    p.window.pre_features = features[random_int(&random, 0, HC_COUNT(features) - 1)];
    p.window.post_features = features[random_int(&random, 0, HC_COUNT(features) - 1)];
    bool is_wide = p.window.pre_features * p.window.post_features * p.side * p.side > 600;
    hc_shape input = {.nb = 1, .nf = p.window.post_features};
    p.pooled = (hc_shape){.nb = 1, .nf = p.window.pre_features};
    for (int a = 0; a < HC_AXES; a++) {
        int size = for_winograd || is_wide ? 3 : 2 * random_int(&random, 0, 2) + 1;
        p.window.axis[a] = (hc_axis){1, stride, size, hc_max(0, size - stride) / 2};
        int most = a == HC_X && !is_wide ? 160 / (p.side * p.side) : 2;
        if (for_winograd)
            most = a == HC_X ? 18 / p.side : (is_wide ? 4 : 6) / p.side;
        p.pooled.extent[a] = random_int(&random, 1, most);
        input.extent[a] = p.pooled.extent[a] * p.side * stride;
    }
    p.taps = hc_patch_shape(&p.window);
    int64_t outputs = hc_element_size(p.pooled);
    p.winners = hc_pool_alloc(&p.pool, outputs, 1);
    if (!p.winners ||
        !hc_tensor_create(&p.input, &p.pool, input, (hc_point){.at = {HALO, HALO, HALO}}))
        abort();
    randomise(&random, hc_tensor_write(&p.input) - halo_size(&p.input), padded_size(&p.input));
    p.weights = randomise(&random, floats(&p, weight_count(&p)), weight_count(&p));
    p.gradient = randomise(&random, floats(&p, outputs), outputs);
    for (int64_t i = 0; i < outputs; i++)
        p.winners[i] = (uint8_t)random_int(&random, 0, p.side * p.side * p.side - 1);
    return p;
}

// Where a pixel of the kernel finds its input, for one place in the block of a pooled output.
static int64_t input_at(const problem *p, int64_t output, int place, int64_t tap) {
    hc_point block = hc_point_at(p->pooled, output / p->pooled.nf), at = hc_point_at(p->taps, tap);
    hc_point within = hc_point_at((hc_shape){.extent = {p->side, p->side, p->side}}, place);
    for (int a = 0; a < HC_AXES; a++)
        at.at[a] += (block.at[a] * p->side + within.at[a]) * p->window.axis[a].stretch -
                    p->window.axis[a].pad;
    return hc_tensor_offset(&p->input, 0, at.z, at.y, at.x);
}

static double convolve_naively(const problem *p, int64_t output, int place) {
    const float *weight = p->weights + output % p->pooled.nf * hc_element_size(p->taps);
    double sum = 0;
    for (int64_t tap = 0; tap < hc_element_size(p->taps) / p->taps.nf; tap++) {
        const float *input = hc_tensor_read(&p->input) + input_at(p, output, place, tap);
        for (int f = 0; f < p->taps.nf; f++)
            sum += (double)*weight++ * input[f];
    }
    return sum;
}

// All terms are below 1, so rounding grows with the root of their number.
static void assert_close(double found, double expected, int64_t terms) {
    if (!(fabs(found - expected) <= 1e-5 * sqrt((double)terms)))
        fail_msg("found %.9g, expected %.9g", found, expected);
}

static void check_maxima(const problem *p, const float *best, const float *places) {
    for (int64_t i = 0; i < hc_element_size(p->pooled); i++) {
        double largest = -INFINITY;
        for (int place = 0; place < p->side * p->side * p->side; place++)
            largest = fmax(largest, convolve_naively(p, i, place));
        assert_close(best[i], largest, hc_element_size(p->taps));
        assert_close(convolve_naively(p, i, (int)places[i]), largest, hc_element_size(p->taps));
    }
}

static float *pack(const hc_kernels *kernels, problem *p) {
    float *packed = floats(p, hc_packed_window_size(kernels, &p->window));
    for (int panel = 0; panel * kernels->panel_width < p->pooled.nf; panel++)
        hc_pack_window_panel(kernels, &p->window, p->weights, panel, packed);
    return packed;
}

static hc_field input_of(const problem *p) {
    return (hc_field){hc_tensor_read(&p->input), p->input.stride_z, p->input.stride_y};
}

static void pooled_convolution_matches_naive_loops(void **state) {
    const hc_kernels *kernels = *state;
    for (uint32_t seed = 0; seed < trials(TRIALS); seed++) {
        problem p = make_problem(seed, false);
        int64_t count = hc_element_size(p.pooled), plane = count / p.pooled.nz;
        float *packed = pack(kernels, &p), *best = floats(&p, count), *places = floats(&p, count);
        for (int z = 0; z < p.pooled.nz * p.side; z++) {
            hc_rows slice = {floats(&p, plane * p.side * p.side), z, 0, p.pooled.ny * p.side,
                             p.pooled.nx * p.side};
            kernels->convolve(&p.window, packed, input_of(&p), 1, slice);
            kernels->pool_slice(slice, p.pooled.nf, p.side, z % p.side, best + z / p.side * plane,
                                places + z / p.side * plane);
        }
        check_maxima(&p, best, places);
        hc_pool_free(&p.pool);
    }
}

// Takes `step` bricks and panels at a time, and leaves the winners in the problem. With a step of 1
// the weights are transformed as they are needed.
static float *run_winograd(const hc_kernels *kernels, problem *p, const float *bias, int step) {
    float *weights = floats(p, hc_winograd_size(kernels, &p->window));
    float *scratch = floats(p, kernels->winograd_scratch(&p->window));
    hc_cube_convolution job = {&p->window,
                               p->side,
                               hc_extent_of(p->input.shape),
                               step > 1,
                               step > 1 ? weights : p->weights,
                               bias,
                               input_of(p),
                               floats(p, hc_element_size(p->pooled)),
                               p->winners};
    int panels = hc_ceil_div(p->pooled.nf, kernels->lanes);
    int64_t bricks = hc_brick_count(job.size);
    for (int panel = 0; panel < panels; panel++)
        kernels->winograd_weights(&p->window, p->weights, panel, weights);
    for (int64_t brick = 0; brick < bricks; brick += step)
        for (int panel = 0; panel < panels; panel += step)
            kernels->winograd(&job, (hc_bricks){brick, hc_min64(bricks, brick + step)},
                              (hc_span){panel, hc_min(panels, panel + step)}, scratch);
    return job.values;
}

static void winograd_matches_naive_loops_however_it_is_cut(void **state) {
    for (uint32_t seed = 0; seed < trials(TRIALS); seed++) {
        problem p = make_problem(seed, true);
        int64_t count = hc_element_size(p.pooled);
        const float *bias = p.gradient;
        float *places = floats(&p, count), *best = run_winograd(*state, &p, bias, 5);
        assert_memory_equal(run_winograd(*state, &p, bias, 1), best, (size_t)count * sizeof *best);
        for (int64_t i = 0; i < count; i++) {
            best[i] -= bias[i % p.pooled.nf];
            places[i] = p.winners[i];
        }
        check_maxima(&p, best, places);
        hc_pool_free(&p.pool);
    }
}

static void winograd_does_not_hide_a_nan(void **state) {
    for (uint32_t seed = 1; seed < trials(TRIALS); seed += 2) {
        problem p = make_problem(seed, true);
        hc_taus random = hc_taus_seeded(seed);
        hc_point at = hc_extent_of(p.input.shape);
        for (int a = 0; a < HC_AXES; a++)
            at.at[a] = random_int(&random, 0, at.at[a] - 1);
        hc_tensor_write(&p.input)[hc_tensor_offset(&p.input, 0, at.z, at.y, at.x)] = NAN;
        const float *best = run_winograd(*state, &p, p.gradient, 5);
        double sum = 0;
        for (int64_t i = 0; i < hc_element_size(p.pooled); i += p.pooled.nf)
            sum += best[i];
        assert_true(isnan(sum));
        hc_pool_free(&p.pool);
    }
}

static void backpropagate_naively(const problem *p, float scale, double *to_weights,
                                  double *to_input) {
    for (int64_t i = 0; i < hc_element_size(p->pooled); i++) {
        int64_t weight = i % p->pooled.nf * hc_element_size(p->taps);
        for (int64_t tap = 0; tap < hc_element_size(p->taps) / p->taps.nf; tap++) {
            int64_t input = input_at(p, i, p->winners[i], tap);
            for (int f = 0; f < p->taps.nf; f++, input++, weight++) {
                to_weights[weight] +=
                    (double)scale * p->gradient[i] * hc_tensor_read(&p->input)[input];
                to_input[input] += (double)scale * p->gradient[i] * p->weights[weight];
            }
        }
    }
}

static void correlate_cube(const hc_kernels *kernels, problem *p,
                           const hc_pooled_gradient *gradient, hc_span features, float *sums) {
    float *bias = floats(p, p->pooled.nf);
    hc_bricks bricks = {0, hc_brick_count(hc_extent_of(p->input.shape))};
    for (int vector = 0; vector * kernels->lanes < p->taps.nf; vector++)
        kernels->correlate_cube(gradient, input_of(p), bricks, vector, features, sums, bias);
    int64_t count = hc_element_size(p->pooled);
    for (int f = features.first; f < features.end; f++) {
        double expected = 0;
        for (int64_t i = f; i < count; i += p->pooled.nf)
            expected += gradient->scale * p->gradient[i];
        assert_close(bias[f], expected, count / p->pooled.nf);
    }
}

// The weights' gradient and then the input's, computed `step` features and slices at a time.
static float *backpropagate(const hc_kernels *kernels, problem *p, float scale, int step) {
    bool is_cube = hc_is_cube_of_three(&p->window) && p->side == 2;
    hc_shape shape = p->pooled;
    int64_t row = (int64_t)shape.nx * shape.nf;
    hc_pooled_gradient gradient = {
        &p->window, p->side,   hc_extent_of(shape), {p->gradient, row * shape.ny, row},
        scale,      p->winners};
    float *sums = floats(p, weight_count(p) + padded_size(&p->input));
    hc_writable_field input = {sums + weight_count(p) + halo_size(&p->input), p->input.stride_z,
                               p->input.stride_y};
    for (int f = 0; f < shape.nf; f += step) {
        hc_span features = {f, hc_min(shape.nf, f + step)};
        if (is_cube)
            correlate_cube(kernels, p, &gradient, features, sums);
        else
            kernels->correlate_pooled(&gradient, input_of(p), features, sums);
    }
    for (int z = -HALO; z < p->input.shape.nz + HALO; z += step) {
        for (int f = 0; is_cube && f < p->taps.nf; f += 7 * step)
            kernels->scatter_cube(&gradient, p->weights, input, (hc_span){z, z + step},
                                  (hc_span){f, hc_min(p->taps.nf, f + 7 * step)});
        if (!is_cube)
            kernels->scatter_pooled(&gradient, p->weights, input, (hc_span){z, z + step});
    }
    return sums;
}

static void gradients_match_naive_loops_however_they_are_cut(void **state) {
    for (uint32_t seed = 0; seed < trials(TRIALS); seed++) {
        problem p = make_problem(seed, seed % 2);
        int64_t weights = weight_count(&p), count = weights + padded_size(&p.input);
        double *expected = zeroed(count, sizeof *expected);
        backpropagate_naively(&p, -0.5F, expected, expected + weights + halo_size(&p.input));
        float *found = backpropagate(*state, &p, -0.5F, 1000);
        for (int64_t i = 0; i < count; i++)
            assert_close(found[i], expected[i],
                         i < weights ? hc_element_size(p.pooled) / p.pooled.nf
                                     : weights / p.taps.nf);
        assert_memory_equal(backpropagate(*state, &p, -0.5F, 3), found,
                            (size_t)count * sizeof *found);
        free(expected);
        hc_pool_free(&p.pool);
    }
}

static void a_maximum_does_not_hide_a_nan(void **state) {
    for (int place = 0; place < 4; place++) {
        float block[] = {1, 2, 3, 4}, best = 0, winner = 0;
        block[place] = NAN;
        ((const hc_kernels *)*state)
            ->pool_slice((hc_rows){block, 0, 0, 2, 2}, 1, 2, 0, &best, &winner);
        assert_true(isnan(best));
    }
}

int main(void) {
    struct CMUnitTest tests[] = {
        cmocka_unit_test(pooled_convolution_matches_naive_loops),
        cmocka_unit_test(winograd_matches_naive_loops_however_it_is_cut),
        cmocka_unit_test(winograd_does_not_hide_a_nan),
        cmocka_unit_test(gradients_match_naive_loops_however_they_are_cut),
        cmocka_unit_test(a_maximum_does_not_hide_a_nan),
    };
    return run_for_each_table(tests, HC_COUNT(tests));
}
