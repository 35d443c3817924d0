// The methods for a network's convolutional layer against naive loops, on random shapes and boxes.
#include "tests/convolution/planning.h"

enum { TRIALS = 40, HALO = 2 };

typedef struct {
    hc_pool pool;
    hc_taus random;
    hc_geometry geometry;
    int side;              // of a pooling block
    hc_shape pooled, taps; // the latter with the input features
    hc_tensor input;
    float *weights, *gradient;
    uint8_t *argmax;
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
    p.geometry.filters = features[random_int(&random, 0, HC_COUNT(features) - 1)];
    p.geometry.channels = features[random_int(&random, 0, HC_COUNT(features) - 1)];
    bool is_wide = p.geometry.filters * p.geometry.channels * p.side * p.side > 600;
    hc_shape input = {.nb = 1, .nf = p.geometry.channels};
    p.pooled = (hc_shape){.nb = 1, .nf = p.geometry.filters};
    for (int a = 0; a < HC_AXES; a++) {
        int size = for_winograd || is_wide ? 3 : 2 * random_int(&random, 0, 2) + 1;
        p.geometry.axis[a] = (hc_axis){1, stride, size, hc_max(0, size - stride) / 2};
        int most = a == HC_X && !is_wide ? 160 / (p.side * p.side) : 2;
        if (for_winograd)
            most = a == HC_X ? 18 / p.side : (is_wide ? 4 : 6) / p.side;
        p.pooled.extent[a] = random_int(&random, 1, most);
        input.extent[a] = p.pooled.extent[a] * p.side * stride;
    }
    p.taps = hc_patch_shape(&p.geometry);
    int64_t outputs = hc_element_size(p.pooled);
    p.argmax = hc_pool_alloc(&p.pool, outputs, 1);
    if (!p.argmax ||
        !hc_tensor_create(&p.input, &p.pool, input, (hc_point){.at = {HALO, HALO, HALO}}))
        abort();
    randomise(&random, hc_tensor_write(&p.input) - halo_size(&p.input), padded_size(&p.input));
    p.weights = randomise(&random, floats(&p, weight_count(&p)), weight_count(&p));
    p.gradient = randomise(&random, floats(&p, outputs), outputs);
    for (int64_t i = 0; i < outputs; i++)
        p.argmax[i] = (uint8_t)random_int(&random, 0, p.side * p.side * p.side - 1);
    p.random = random;
    return p;
}

// Where a pixel of the kernel finds its input, for one place in the block of a pooled output.
static int64_t input_at(const problem *p, int64_t output, int place, int64_t tap) {
    hc_point block = hc_point_at(p->pooled, output / p->pooled.nf), at = hc_point_at(p->taps, tap);
    hc_point within = hc_point_at((hc_shape){.extent = {p->side, p->side, p->side}}, place);
    for (int a = 0; a < HC_AXES; a++)
        at.at[a] += (block.at[a] * p->side + within.at[a]) * p->geometry.axis[a].stretch -
                    p->geometry.axis[a].pad;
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

// The input has a halo on all sides, as if it were one rank's part of a larger volume.
static hc_conv_plan *plan_layer(const hc_kernels *kernels, problem *p, const hc_conv_method *method,
                                hc_pass pass, int threads) {
    hc_tensor *parameters = hc_pool_alloc(&p->pool, 2, sizeof *parameters);
    if (!parameters)
        abort();
    parameters[0].origin = p->weights;
    parameters[1].origin = p->gradient; // serves as the bias
    hc_conv_problem layer = {HC_CONV_LAYER,
                             p->geometry,
                             whole_side(p->input.shape),
                             whole_side(p->pooled),
                             p->side,
                             .allows_rounding = true,
                             .weight_sets = 1,
                             .weights = parameters,
                             .bias = parameters + 1,
                             .method = method};
    layer.input.own.origin.z = HALO;
    layer.input.whole.nz += 2 * HALO;
    return plan_for(layer, pass, kernels, &p->pool, threads);
}

static hc_tensor pooled_tensor(const problem *p, float *values) {
    int64_t row = (int64_t)p->pooled.nx * p->pooled.nf;
    return (hc_tensor){p->pooled, .stride_z = row * p->pooled.ny, .stride_y = row,
                       .origin = values};
}

// Without `steps` it takes the whole volume at once. It leaves the argmax in the problem.
static float *forward(const hc_kernels *kernels, problem *p, const hc_conv_method *method,
                      int threads, const hc_point *steps) {
    hc_conv_plan *plan = plan_layer(kernels, p, method, HC_FORWARD, threads);
    hc_tensor result = pooled_tensor(p, floats(p, hc_element_size(p->pooled)));
    hc_conv_job job = {HC_FORWARD,        {.shape = p->pooled}, .input = &p->input,
                       .result = &result, .scale = 1,           .overwrites = true};
    job.box.shape.nb = 1;
    if (steps)
        run_in_boxes(plan, job, *steps, &p->random);
    else
        hc_conv_run(plan, &job);
    p->argmax = hc_conv_traits_of(plan, HC_FORWARD)->argmax;
    return result.origin;
}

static void check_forward(problem *p, float *best) {
    float *places = floats(p, hc_element_size(p->pooled));
    for (int64_t i = 0; i < hc_element_size(p->pooled); i++) {
        best[i] -= p->gradient[i % p->pooled.nf];
        places[i] = p->argmax[i];
    }
    check_maxima(p, best, places);
}

static const hc_point ANYWHERE = {.at = {1, 1, 1}};

static void gather_matches_naive_loops_however_it_is_cut(void **state) {
    for (uint32_t seed = 0; seed < trials(TRIALS); seed++) {
        problem p = make_problem(seed, false);
        float *whole = forward(*state, &p, &hc_gather_method, 1, NULL);
        float *best = forward(*state, &p, &hc_gather_method, 3, &ANYWHERE);
        assert_memory_equal(whole, best, (size_t)hc_element_size(p.pooled) * sizeof *best);
        check_forward(&p, best);
        hc_pool_free(&p.pool);
    }
}

// A small volume transforms its weights as it needs them, and a batch of them beforehand.
static void winograd_matches_naive_loops_however_it_is_cut(void **state) {
    for (uint32_t seed = 0; seed < trials(TRIALS); seed++) {
        problem p = make_problem(seed, true);
        hc_point blocks = {.z = HC_BLOCK_SIDE / p.side,
                           .y = HC_BLOCK_SIDE / p.side,
                           .x = HC_BLOCK_LENGTH / p.side};
        float *best = forward(*state, &p, &hc_winograd_3d_method, 1, NULL);
        p.input.shape.nb = p.pooled.nb = HC_MOST_BLOCKS + 1; // only the first is computed
        float *packed = forward(*state, &p, &hc_winograd_3d_method, 7, &blocks);
        assert_memory_equal(packed, best, (size_t)hc_element_size(p.pooled) * sizeof *best);
        check_forward(&p,
                      seed % 3 ? best : forward(*state, &p, &hc_winograd_3d_method, 2, &ANYWHERE));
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
        const float *best = forward(*state, &p, &hc_winograd_3d_method, 1, NULL);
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
            int64_t input = input_at(p, i, p->argmax[i], tap);
            for (int f = 0; f < p->taps.nf; f++, input++, weight++) {
                to_weights[weight] +=
                    (double)scale * p->gradient[i] * hc_tensor_read(&p->input)[input];
                to_input[input] += (double)scale * p->gradient[i] * p->weights[weight];
            }
        }
    }
}

static void run_backward(const hc_kernels *kernels, problem *p, const hc_conv_method *method,
                         hc_conv_job job, int threads, bool is_cut) {
    hc_conv_plan *plan = plan_layer(kernels, p, method, job.pass, threads);
    memcpy(hc_conv_traits_of(plan, job.pass)->argmax, p->argmax,
           (size_t)hc_element_size(p->pooled));
    if (is_cut)
        run_in_boxes(plan, job, ANYWHERE, &p->random);
    else
        hc_conv_run(plan, &job);
}

// The weights' gradient and then the input's. It checks the bias's.
static float *backpropagate(const hc_kernels *kernels, problem *p, float scale, int threads,
                            bool is_cut) {
    bool has_blocks = hc_is_3x3x3(&p->geometry) && p->side == 2;
    float *sums = floats(p, weight_count(p) + padded_size(&p->input));
    hc_tensor output = pooled_tensor(p, p->gradient), result = p->input;
    result.origin = sums + weight_count(p) + halo_size(&p->input);
    hc_conv_job job = {HC_BACKWARD_WEIGHTS,
                       {.shape = p->pooled},
                       &p->input,
                       &output,
                       &result,
                       scale,
                       .sums = sums,
                       .bias_sums = floats(p, p->pooled.nf)};
    run_backward(kernels, p, has_blocks ? &hc_block_correlate_method : &hc_argmax_correlate_method,
                 job, threads, is_cut);
    job.pass = HC_BACKWARD_DATA;
    run_backward(kernels, p, &hc_argmax_scatter_method, job, threads, is_cut);
    int64_t count = hc_element_size(p->pooled);
    for (int f = 0; f < p->pooled.nf; f++) {
        double expected = 0;
        for (int64_t i = f; i < count; i += p->pooled.nf)
            expected += scale * p->gradient[i];
        assert_close(job.bias_sums[f], expected, count / p->pooled.nf);
    }
    return sums;
}

static void gradients_match_naive_loops_however_they_are_cut(void **state) {
    for (uint32_t seed = 0; seed < trials(TRIALS); seed++) {
        problem p = make_problem(seed, seed % 2);
        int64_t weights = weight_count(&p), count = weights + padded_size(&p.input);
        double *expected = zeroed(count, sizeof *expected);
        backpropagate_naively(&p, -0.5F, expected, expected + weights + halo_size(&p.input));
        float *found = backpropagate(*state, &p, -0.5F, 1, false),
              *in_boxes = backpropagate(*state, &p, -0.5F, 2, true);
        for (int64_t i = 0; i < count; i++) {
            int64_t terms =
                i < weights ? hc_element_size(p.pooled) / p.pooled.nf : weights / p.taps.nf;
            assert_close(found[i], expected[i], terms);
            assert_close(in_boxes[i], expected[i], terms);
        }
        assert_memory_equal(backpropagate(*state, &p, -0.5F, 7, false), found,
                            (size_t)count * sizeof *found);
        free(expected);
        hc_pool_free(&p.pool);
    }
}

static void a_maximum_does_not_hide_a_nan(void **state) {
    for (int place = 0; place < 4; place++) {
        float block[] = {1, 2, 3, 4}, best = 0, argmax = 0;
        block[place] = NAN;
        ((const hc_kernels *)*state)
            ->convolution.max_pool((hc_slice_box){block, 2, .ny = 2, .nx = 2}, 1, 2, 0, &best,
                                   &argmax);
        assert_true(isnan(best));
    }
}

int main(void) {
    struct CMUnitTest tests[] = {
        cmocka_unit_test(gather_matches_naive_loops_however_it_is_cut),
        cmocka_unit_test(winograd_matches_naive_loops_however_it_is_cut),
        cmocka_unit_test(winograd_does_not_hide_a_nan),
        cmocka_unit_test(gradients_match_naive_loops_however_they_are_cut),
        cmocka_unit_test(a_maximum_does_not_hide_a_nan),
    };
    return run_for_each_table(tests, HC_COUNT(tests));
}
