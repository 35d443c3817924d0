// The methods for a dictionary against naive loops, on random geometries and boxes.
#include "tests/convolution/planning.h"
#include "tests/convolution/problem.h"

enum { PROBLEMS = 150 };

static const float SCALE = -0.75F;

typedef enum { GATHER, SCATTER, WINOGRAD, OVERWRITING = 4, FORWARD = 8 } delivery;
typedef enum { WHOLE, ON_THREADS, IN_PIECES } cutting;

static const hc_conv_method *const METHODS[] = {&hc_gather_method, &hc_scatter_method,
                                                &hc_winograd_1d_method};

static hc_conv_problem dictionary_of(const problem *p, const hc_conv_method *method) {
    return (hc_conv_problem){HC_CONV_DICTIONARY,        p->geometry,
                             whole_side(p->post.shape), whole_side(p->pre.shape),
                             .allows_rounding = true,   .weight_sets = 1,
                             .method = method};
}

static void run(const hc_conv_plan *plan, hc_conv_job job, problem *p, cutting cut) {
    const hc_conv_traits *traits = hc_conv_traits_of(plan, job.pass);
    job.box = traits->whole;
    if (cut == IN_PIECES)
        run_in_boxes(plan, job, (hc_point){.z = 1, .y = 1, .x = traits->column_multiple},
                     &p->random);
    else
        hc_conv_run(plan, &job);
}

// Returns the post values with the delivery added. That is backward-data of the dictionary, or with
// FORWARD the forward pass of its transpose.
static float *deliver(const hc_kernels *kernels, problem *p, unsigned way, cutting cut) {
    hc_pool pool = {0};
    hc_conv_problem dictionary = dictionary_of(p, METHODS[way % OVERWRITING]);
    hc_tensor weights = {.origin = copy_values(p->weights, p->weight_count)};
    dictionary.weights = &weights;
    if (way & FORWARD) {
        hc_transpose_weights(&p->geometry, p->weights, weights.origin);
        dictionary.geometry = hc_reverse_geometry(&p->geometry);
        dictionary.input = whole_side(p->pre.shape);
        dictionary.output = whole_side(p->post.shape);
    }
    float *out = copy_values(p->post.values, p->post.count);
    hc_tensor source = tensor_of(&p->pre, p->pre.values), result = tensor_of(&p->post, out);
    hc_conv_job job = {way & FORWARD ? HC_FORWARD : HC_BACKWARD_DATA, .result = &result,
                       .scale = SCALE, .overwrites = way & OVERWRITING};
    *(way & FORWARD ? &job.input : &job.output) = &source;
    run(plan_for(dictionary, job.pass, kernels, &pool,
                 cut == WHOLE ? 1 : random_int(&p->random, 2, 5)),
        job, p, cut);
    free(weights.origin);
    hc_pool_free(&pool);
    return out;
}

// Returns the weights with the correlation added.
static float *correlate(const hc_kernels *kernels, problem *p, naive_job kind, cutting cut) {
    hc_pool pool = {0};
    hc_conv_problem dictionary = dictionary_of(p, &hc_correlate_method);
    float *sums = copy_values(p->weights, p->weight_count);
    int rows = (int)hc_element_size(hc_cell_shape(&p->geometry));
    int middle = cut == IN_PIECES ? random_int(&p->random, 0, rows) : rows;
    hc_box all = dictionary.input.own;
    hc_term terms[] = {{all, {0, middle}, sums},
                       {all, {middle, rows}, sums + p->weight_count / rows * middle}};
    hc_conv_job job = {HC_BACKWARD_WEIGHTS,
                       .scale = 1,
                       .terms = terms,
                       .term_count = HC_COUNT(terms),
                       .x = {tensor_of(&p->post, p->post.values), all},
                       .y = {tensor_of(&p->pre, p->pre.values), dictionary.output.own},
                       .counts = kind == COUNT_PAIRS};
    hc_conv_plan *plan = plan_for(dictionary, job.pass, kernels, &pool,
                                  cut == WHOLE ? 1 : random_int(&p->random, 2, 5));
    hc_conv_run(plan, &job);
    hc_pool_free(&pool);
    return sums;
}

static void check_delivery(const hc_kernels *kernels, delivery way) {
    for (uint32_t seed = 1; seed <= trials(PROBLEMS); seed++) {
        problem p = random_problem(seed);
        exact_sum *expected = start_sums(p.post.values, p.post.count);
        walk_synapses(&p, DELIVER, SCALE, expected);
        for (unsigned pass = 0; pass <= FORWARD; pass += FORWARD) {
            float *found = deliver(kernels, &p, way | pass, WHOLE);
            assert_sums(&p, found, expected, p.post.count);
            free(found);
        }
        free(expected);
        free_problem(&p);
    }
}

static void check_correlation(const hc_kernels *kernels, naive_job job) {
    for (uint32_t seed = 1; seed <= trials(PROBLEMS); seed++) {
        problem p = random_problem(seed);
        exact_sum *expected = start_sums(p.weights, p.weight_count);
        walk_synapses(&p, job, 1, expected);
        for (cutting cut = WHOLE; cut <= IN_PIECES; cut += IN_PIECES) {
            float *found = correlate(kernels, &p, job, cut);
            assert_sums(&p, found, expected, p.weight_count);
            free(found);
        }
        free(expected);
        free_problem(&p);
    }
}

static void gather_matches_naive_loops(void **state) {
    check_delivery(*state, GATHER);
}

static void scatter_matches_naive_loops(void **state) {
    check_delivery(*state, SCATTER);
}

static void correlate_matches_naive_loops(void **state) {
    check_correlation(*state, CORRELATE);
}

static void correlate_counts_like_naive_loops(void **state) {
    check_correlation(*state, COUNT_PAIRS);
}

// Frees both.
static void assert_same_bits(const problem *p, void *one, void *other, int64_t count) {
    if (memcmp(one, other, (size_t)count * sizeof(float)) != 0)
        fail_msg("seed %u: the result depends on the cut", p->seed);
    free(one);
    free(other);
}

static void any_cut_gives_the_same_bits(void **state) {
    for (uint32_t seed = 1; seed <= trials(PROBLEMS); seed++) {
        problem p = random_problem(seed);
        for (delivery way = GATHER; way <= SCATTER; way++)
            assert_same_bits(&p, deliver(*state, &p, way, WHOLE),
                             deliver(*state, &p, way, IN_PIECES), p.post.count);
        assert_same_bits(&p, correlate(*state, &p, CORRELATE, WHOLE),
                         correlate(*state, &p, CORRELATE, IN_PIECES), p.weight_count);
        float *overwritten = deliver(*state, &p, seed % 2 | OVERWRITING, IN_PIECES);
        hc_fill(p.post.values, p.post.count, 0);
        assert_same_bits(&p, overwritten, deliver(*state, &p, seed % 2, WHOLE), p.post.count);
        free_problem(&p);
    }
}

// Filling the left of each row makes scatter take the right by its dense way too.
static void scatter_gives_the_same_bits_however_dense_its_neighbours_are(void **state) {
    for (uint32_t seed = 1; seed <= trials(PROBLEMS); seed++) {
        problem p = random_problem(seed);
        float *before = deliver(*state, &p, SCATTER, WHOLE);
        int width = p.pre.shape.nx + 2 * p.pre.halo.x, filled = width / 2;
        for (int64_t i = 0; i < p.pre.count; i++)
            if (i / p.pre.shape.nf % width < filled)
                p.pre.values[i] = random_value(&p.random);
        float *after = deliver(*state, &p, SCATTER, WHOLE);
        hc_axis axis = p.geometry.axis[HC_X];
        int reach = hc_head(axis, filled - 1 - p.pre.halo.x) + axis.patch;
        for (int64_t i = 0; i < p.post.count; i++)
            if (i / p.post.shape.nf % p.post.shape.nx < reach)
                before[i] = after[i] = 0;
        assert_same_bits(&p, before, after, p.post.count);
        free_problem(&p);
    }
}

// A Winograd tile's rows share their rounding, so it is bounded by the largest sum and not by each.
static void winograd_matches_naive_loops_however_it_is_cut(void **state) {
    for (uint32_t seed = 1, done = 0; done < trials(PROBLEMS / 2); seed++) {
        problem p = random_problem(seed);
        hc_conv_problem dictionary = dictionary_of(&p, &hc_winograd_1d_method);
        if (hc_conv_choose(&dictionary, *state, HC_BACKWARD_DATA).method == dictionary.method) {
            exact_sum *expected = start_sums(p.post.values, p.post.count);
            walk_synapses(&p, DELIVER, SCALE, expected);
            double largest = 0;
            for (int64_t i = 0; i < p.post.count; i++)
                largest = fmax(largest, expected[i].magnitude);
            for (int64_t i = 0; i < p.post.count; i++)
                expected[i].magnitude = 2 * largest;
            float *found = deliver(*state, &p, WINOGRAD, WHOLE);
            assert_sums(&p, found, expected, p.post.count);
            assert_same_bits(&p, found, deliver(*state, &p, WINOGRAD, IN_PIECES), p.post.count);
            found = deliver(*state, &p, WINOGRAD | OVERWRITING | FORWARD, IN_PIECES);
            hc_fill(p.post.values, p.post.count, 0);
            assert_same_bits(&p, found, deliver(*state, &p, WINOGRAD, WHOLE), p.post.count);
            free(expected);
            done++;
        }
        free_problem(&p);
    }
}

// The same values inside another halo, which is zero.
static volume with_zero_halo(const volume *layer, hc_point halo) {
    hc_taus random = hc_taus_seeded(1);
    volume result = random_volume(&random, layer->shape, halo, 0);
    for (int64_t pixel = 0; pixel < hc_element_size(layer->shape) / layer->shape.nf; pixel++) {
        hc_point at = hc_point_at(layer->shape, pixel);
        memcpy(result.values + index_in(&result, at), layer->values + index_in(layer, at),
               (size_t)layer->shape.nf * sizeof(float));
    }
    return result;
}

// <W x, y> for the problem's pre values x, with a zero halo, and its post values y.
static exact_sum pair_through_weights(const hc_kernels *kernels, const problem *p, delivery way) {
    problem fresh = *p;
    fresh.pre = with_zero_halo(&p->pre, hc_geometry_halo(&p->geometry));
    fresh.post = random_volume(&fresh.random, p->post.shape, (hc_point){.z = 0}, 0);
    volume other = with_zero_halo(&p->post, fresh.post.halo);
    float *delivered = deliver(kernels, &fresh, way, WHOLE);
    exact_sum sum = {0};
    for (int64_t i = 0; i < other.count; i++)
        add_term(&sum, (double)delivered[i] * other.values[i]);
    free(delivered);
    free(other.values);
    free(fresh.pre.values);
    free(fresh.post.values);
    return sum;
}

static void transpose_is_the_adjoint(void **state) {
    for (uint32_t seed = 1; seed <= trials(PROBLEMS); seed++) {
        problem p = random_problem(seed), back = p;
        back.geometry = hc_reverse_geometry(&p.geometry);
        back.pre = p.post;
        back.post = p.pre;
        back.weights = copy_values(p.weights, p.weight_count);
        hc_transpose_weights(&p.geometry, p.weights, back.weights);
        exact_sum there = pair_through_weights(*state, &p, SCATTER);
        exact_sum home = pair_through_weights(*state, &back, GATHER);
        if (!(fabs(there.value - home.value) <= 1e-6 * (there.magnitude + home.magnitude)))
            fail_msg("seed %u: <W x, y> is %.9g, but <x, W' y> is %.9g", seed, there.value,
                     home.value);

        float *twice = zeroed(p.weight_count, sizeof *twice);
        hc_transpose_weights(&back.geometry, back.weights, twice);
        assert_memory_equal(twice, p.weights, (size_t)p.weight_count * sizeof *twice);
        free(twice);
        free(back.weights);
        free_problem(&p);
    }
}

static void the_planner_looks_at_density_size_and_rounding(void **state) {
    hc_axis axis = hc_centred_axis(1, 2, 8);
    hc_conv_problem atoms = {HC_CONV_DICTIONARY,
                             {{hc_centred_axis(1, 1, 1), axis, axis}, 128, 3},
                             whole_side((hc_shape){1, .extent = {1, 32, 32}, 3}),
                             whole_side((hc_shape){1, .extent = {1, 16, 16}, 128})};
    atoms.output.density = 0.1;
    assert_true(hc_conv_choose(&atoms, *state, HC_BACKWARD_DATA).method == &hc_scatter_method);
    assert_true(hc_conv_choose(&atoms, *state, HC_FORWARD).method == &hc_gather_method);
    atoms.allows_rounding = true;
    atoms.input.own.shape.ny = 2, atoms.output.own.shape.ny = 1;
    assert_true(hc_conv_choose(&atoms, *state, HC_FORWARD).method == &hc_winograd_1d_method);
    atoms.input.whole.ny = 8, atoms.output.whole.ny = 4;
    assert_true(hc_conv_choose(&atoms, *state, HC_FORWARD).method == &hc_gather_method);
}

int main(void) {
    struct CMUnitTest tests[] = {
        cmocka_unit_test(gather_matches_naive_loops),
        cmocka_unit_test(scatter_matches_naive_loops),
        cmocka_unit_test(correlate_matches_naive_loops),
        cmocka_unit_test(correlate_counts_like_naive_loops),
        cmocka_unit_test(any_cut_gives_the_same_bits),
        cmocka_unit_test(scatter_gives_the_same_bits_however_dense_its_neighbours_are),
        cmocka_unit_test(winograd_matches_naive_loops_however_it_is_cut),
        cmocka_unit_test(transpose_is_the_adjoint),
        cmocka_unit_test(the_planner_looks_at_density_size_and_rounding),
    };
    return run_for_each_table(tests, HC_COUNT(tests));
}
