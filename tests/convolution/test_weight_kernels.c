// Gather, scatter, correlate and transposition, on random shapes.
#include "tests/convolution/problem.h"

enum { PROBLEMS = 150 };

static const float SCALE = -0.75F;

typedef enum { GATHER, SCATTER, STRIPS, OVERWRITING_STRIPS } delivery;
typedef enum { WHOLE, IN_PIECES } cutting;

static int next_piece(problem *p, cutting cut, int left) {
    return cut == WHOLE ? left : random_int(&p->random, 1, left);
}

// Returns the post values with the delivery added.
static float *deliver(const hc_kernels *kernels, problem *p, delivery way, cutting cut) {
    float *packed = zeroed(hc_packed_size(kernels, &p->geometry), sizeof *packed);
    hc_pack_weights(kernels, &p->geometry, p->weights, packed);
    hc_strips plan;
    float *transformed = NULL, *scratch = NULL;
    if (way >= STRIPS && hc_plan_strips(&p->geometry, &plan)) {
        transformed = zeroed(hc_strip_weights_size(kernels, &plan), sizeof *transformed);
        scratch = zeroed(kernels->strip_scratch(&plan, p->post.shape.nx), sizeof *scratch);
        hc_transform_for_strips(kernels, &plan, packed, transformed);
    }
    float *out = copy_values(p->post.values, p->post.count);
    hc_rows rows = {.nx = p->post.shape.nx};
    for (rows.z = 0; rows.z < p->post.shape.nz; rows.z++) {
        for (rows.y = 0; rows.y < p->post.shape.ny; rows.y += rows.count) {
            rows.count = next_piece(p, cut, p->post.shape.ny - rows.y);
            rows.values = out + index_in(&p->post, (hc_point){.z = rows.z, .y = rows.y});
            if (way == GATHER)
                kernels->gather(&p->geometry, packed, field_of(&p->pre), SCALE, rows);
            else if (way == SCATTER)
                kernels->scatter(&p->geometry, p->weights, field_of(&p->pre), SCALE, rows);
            else
                kernels->gather_strips(&plan, transformed, field_of(&p->pre), SCALE, rows,
                                       way == OVERWRITING_STRIPS, p->post.shape.ny, scratch);
        }
    }
    free(packed);
    free(transformed);
    free(scratch);
    return out;
}

// Returns the weights with the correlation added.
static float *correlate(const hc_kernels *kernels, problem *p, naive_job job, cutting cut) {
    float *sums = copy_values(p->weights, p->weight_count);
    hc_point size = hc_extent_of(p->post.shape);
    for (hc_span features = {0, 0}; features.end < p->pre.shape.nf; features.first = features.end) {
        features.end += next_piece(p, cut, p->pre.shape.nf - features.first);
        kernels->correlate(&p->geometry, field_of(&p->pre), field_of(&p->post), size, features,
                           job == COUNT_PAIRS, sums);
    }
    return sums;
}

static void check_delivery(const hc_kernels *kernels, delivery way) {
    for (uint32_t seed = 1; seed <= trials(PROBLEMS); seed++) {
        problem p = random_problem(seed);
        exact_sum *expected = start_sums(p.post.values, p.post.count);
        walk_synapses(&p, DELIVER, SCALE, expected);
        float *found = deliver(kernels, &p, way, WHOLE);
        assert_sums(&p, found, expected, p.post.count);
        free(found);
        free(expected);
        free_problem(&p);
    }
}

static void check_correlation(const hc_kernels *kernels, naive_job job) {
    for (uint32_t seed = 1; seed <= trials(PROBLEMS); seed++) {
        problem p = random_problem(seed);
        exact_sum *expected = start_sums(p.weights, p.weight_count);
        walk_synapses(&p, job, 1, expected);
        float *found = correlate(kernels, &p, job, WHOLE);
        assert_sums(&p, found, expected, p.weight_count);
        free(found);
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

// A strip's rows share their rounding, so it is bounded by the largest sum and not by each.
static void strips_match_naive_loops_however_they_are_cut(void **state) {
    for (uint32_t seed = 1, done = 0; done < trials(PROBLEMS / 5); seed++) {
        problem p = random_problem(seed);
        hc_strips plan;
        if (hc_plan_strips(&p.geometry, &plan)) {
            exact_sum *expected = start_sums(p.post.values, p.post.count);
            walk_synapses(&p, DELIVER, SCALE, expected);
            double largest = 0;
            for (int64_t i = 0; i < p.post.count; i++)
                largest = fmax(largest, expected[i].magnitude);
            for (int64_t i = 0; i < p.post.count; i++)
                expected[i].magnitude = 2 * largest;
            float *found = deliver(*state, &p, STRIPS, WHOLE);
            assert_sums(&p, found, expected, p.post.count);
            assert_same_bits(&p, found, deliver(*state, &p, STRIPS, IN_PIECES), p.post.count);
            found = deliver(*state, &p, OVERWRITING_STRIPS, IN_PIECES);
            hc_fill(p.post.values, p.post.count, 0);
            assert_same_bits(&p, found, deliver(*state, &p, STRIPS, WHOLE), p.post.count);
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

int main(void) {
    struct CMUnitTest tests[] = {
        cmocka_unit_test(gather_matches_naive_loops),
        cmocka_unit_test(scatter_matches_naive_loops),
        cmocka_unit_test(correlate_matches_naive_loops),
        cmocka_unit_test(correlate_counts_like_naive_loops),
        cmocka_unit_test(any_cut_gives_the_same_bits),
        cmocka_unit_test(scatter_gives_the_same_bits_however_dense_its_neighbours_are),
        cmocka_unit_test(strips_match_naive_loops_however_they_are_cut),
        cmocka_unit_test(transpose_is_the_adjoint),
    };
    return run_for_each_table(tests, HC_COUNT(tests));
}
