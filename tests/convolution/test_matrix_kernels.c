// The passes of a matrix against naive loops, for random parts of random volumes.
#include "tests/convolution/planning.h"
#include "tests/convolution/problem.h"

enum { TRIALS = 60 };

static const float SCALE = -0.75F;

// The grid is the side of many pixels, of which the tensor holds a part unless it learns. The other
// is the code.
typedef struct {
    hc_pool pool;
    hc_taus random;
    hc_conv_problem problem;
    bool grid_is_input;
    hc_conv_side grid;
    hc_tensor weights, on_grid, code;
} matrix;

static hc_tensor random_tensor(matrix *m, hc_shape shape, hc_point halo, float density) {
    hc_tensor tensor;
    if (!hc_tensor_create(&tensor, &m->pool, shape, halo))
        abort();
    float *first = tensor.origin - hc_tensor_offset(&tensor, 0, halo.z, halo.y, halo.x);
    for (int64_t i = 0; i < shape.nb * tensor.stride_b; i++)
        first[i] = hc_taus_uniform(&m->random) <= density ? random_value(&m->random) : 0;
    return tensor;
}

static void make_matrix(matrix *m, uint32_t seed, hc_pass pass) {
    *m = (matrix){.random = hc_taus_seeded((uint32_t)hc_scramble(seed, 0)),
                  .grid_is_input = pass == HC_BACKWARD_DATA || seed % 2};
    hc_shape code = {random_int(&m->random, 1, seed % 8 ? 30 : 80), .extent = {1, 1, 1},
                     random_features(&m->random, seed % 3 == 0)};
    hc_conv_side *grid = &m->grid;
    *grid = whole_side((hc_shape){code.nb, .nf = random_features(&m->random, seed % 3 == 1)});
    hc_geometry geometry = {.filters = code.nf, .channels = grid->whole.nf};
    for (int a = 0; a < HC_AXES; a++) {
        int side = grid->whole.extent[a] = random_int(&m->random, 1, a == HC_Z ? 2 : 4);
        grid->own.origin.at[a] =
            pass == HC_BACKWARD_DATA && seed % 5 < 2 ? random_int(&m->random, 0, side - 1) : 0;
        grid->own.shape.extent[a] = side - grid->own.origin.at[a];
        geometry.axis[a] = hc_centred_axis(1, side, side);
    }
    hc_shape all = {1, .extent = {1, 1, 1}, (int)hc_weight_count(&geometry)};
    m->weights = random_tensor(m, all, (hc_point){.x = 0}, 1);
    m->on_grid = random_tensor(m, grid->own.shape, (hc_point){.x = seed % 7 < 2}, 1);
    m->code = random_tensor(m, code, (hc_point){.x = 0}, seed % 4 < 2 ? 0.1F : 1);
    m->problem = (hc_conv_problem){HC_CONV_MATRIX,
                                   m->grid_is_input ? geometry : hc_reverse_geometry(&geometry),
                                   m->grid_is_input ? *grid : whole_side(code),
                                   m->grid_is_input ? whole_side(code) : *grid,
                                   .weight_sets = 1,
                                   .weights = &m->weights,
                                   .method = &hc_matrix_method};
}

// What a pass adds, in the order of the memory of the tensor that it writes.
static exact_sum *naive_pass(const matrix *m, hc_pass pass, const hc_tensor *result) {
    exact_sum *sums = zeroed(result->shape.nb * result->stride_b, sizeof *sums);
    hc_shape own = m->grid.own.shape, whole = m->grid.whole;
    hc_point corner = m->grid.own.origin;
    for (int64_t i = 0; i < hc_shape_size(own); i++) {
        int b = (int)(i / hc_element_size(own)), f = (int)(i % own.nf);
        hc_point at = hc_point_at(own, i % hc_element_size(own) / own.nf);
        int64_t on_grid = hc_tensor_offset(&m->on_grid, b, at.z, at.y, at.x) + f;
        int64_t value = (((int64_t)(corner.z + at.z) * whole.ny + corner.y + at.y) * whole.nx +
                         corner.x + at.x) *
                            whole.nf +
                        f;
        for (int64_t k = 0, features = m->code.shape.nf; k < features; k++) {
            int64_t in_code = b * features + k;
            int64_t weight =
                m->grid_is_input ? k * hc_element_size(whole) + value : value * features + k;
            double a = m->code.origin[in_code], x = m->on_grid.origin[on_grid],
                   w = m->weights.origin[weight];
            if (pass == HC_BACKWARD_WEIGHTS)
                add_term(&sums[weight], SCALE * a * x);
            else
                add_term(&sums[on_grid], SCALE * w * a);
        }
    }
    return sums;
}

// Returns the values that the pass has written, as many as `result` has from its origin on.
static float *run_pass(const hc_kernels *kernels, matrix *m, hc_pass pass, hc_tensor result,
                       int threads, bool is_cut) {
    hc_conv_plan *plan = plan_for(m->problem, pass, kernels, &m->pool, threads);
    int64_t count = result.shape.nb * result.stride_b;
    result.origin = random_values(&m->random, count, 0);
    int rows = (int)hc_element_size(m->problem.output.whole), middle = is_cut ? rows / 2 : rows;
    hc_box all = m->problem.input.own;
    hc_term terms[] = {{all, {0, middle}, result.origin},
                       {all, {middle, rows}, result.origin + count / rows * middle}};
    hc_conv_job job = {pass,
                       hc_conv_traits_of(plan, pass)->whole,
                       SCALE,
                       .overwrites = threads > 2,
                       .terms = terms,
                       .term_count = HC_COUNT(terms),
                       .x = {m->grid_is_input ? m->on_grid : m->code, all},
                       .y = {m->grid_is_input ? m->code : m->on_grid, m->problem.output.own},
                       .output = &m->code,
                       .result = &result};
    if (is_cut && pass == HC_BACKWARD_DATA)
        run_in_boxes(plan, job, (hc_point){.at = {1, 1, 1}}, &m->random);
    else
        for (int run = 0; run < 1 + job.overwrites; run++)
            hc_conv_run(plan, &job);
    return result.origin;
}

static void both_passes_match_naive_loops_however_they_are_cut(void **state) {
    for (uint32_t seed = 0; seed < trials(TRIALS); seed++) {
        for (hc_pass pass = HC_BACKWARD_DATA; pass < HC_PASSES; pass++) {
            matrix m;
            make_matrix(&m, seed, pass);
            const hc_tensor *result = pass == HC_BACKWARD_WEIGHTS ? &m.weights : &m.on_grid;
            int64_t count = result->shape.nb * result->stride_b;
            exact_sum *expected = naive_pass(&m, pass, result);
            float *found[] = {run_pass(*state, &m, pass, *result, 1, false),
                              run_pass(*state, &m, pass, *result, 5, false),
                              run_pass(*state, &m, pass, *result, 2, true)};
            assert_sums(&(problem){seed}, found[0], expected, count);
            for (int i = HC_COUNT(found) - 1; i >= 0; i--) {
                assert_memory_equal(found[0], found[i], (size_t)count * sizeof(float));
                free(found[i]);
            }
            free(expected);
            hc_pool_free(&m.pool);
        }
    }
}

int main(void) {
    struct CMUnitTest tests[] = {
        cmocka_unit_test(both_passes_match_naive_loops_however_they_are_cut)};
    return run_for_each_table(tests, HC_COUNT(tests));
}
