// Sums over a layer, on every way to split it among the ranks, against a plain loop.
// ranks: 1 2 4
#include "mpi/reduce.h"
#include "tests/support/ranks.h"

enum { NB = 4, NZ = 2, NY = 4, NX = 4, NF = 3 };

// Whole numbers, so that every order of addition gives the same sum.
static float value_at(int b, int z, int y, int x, int f) {
    return (float)((b * 131 + z * 71 + y * 37 + x * 17 + f * 5) % 41 - 20 - b);
}

static hc_partial_sum sum_naively(hc_shape shape, int b, double *by_feature) {
    hc_partial_sum all = hc_empty_sum();
    for (int i = 0; i < hc_element_size(shape); i++) {
        int pixel = i / NF;
        double value = value_at(b, pixel / shape.nx / shape.ny, pixel / shape.nx % shape.ny,
                                pixel % shape.nx, i % NF);
        all = (hc_partial_sum){all.sum + value, all.squares + (value - 1) * (value - 1),
                               all.count + 1, fmin(all.least, value), fmax(all.greatest, value)};
        by_feature[i % NF] += value;
    }
    return all;
}

// Returns the subdomain's values, and sets the term of each row.
static float *fill(hc_reduction *reduction, hc_pool *pool) {
    hc_box own = hc_subdomain_of(reduction->grid, reduction->domain);
    hc_shape shape = own.shape;
    int length = shape.nx * NF;
    float *values = hc_pool_alloc(pool, hc_shape_size(shape), sizeof *values), *next = values;
    for (int row = 0; row < shape.nb * shape.nz * shape.ny; row++, next += length) {
        for (int i = 0; i < length; i++)
            next[i] =
                value_at(own.first_element + row / shape.ny / shape.nz, row / shape.ny % shape.nz,
                         own.origin.y + row % shape.ny, own.origin.x + i / NF, i % NF);
        reduction->rows[row] = hc_sum_values(next, length, 1);
    }
    return values;
}

static void check_slice(hc_reduction *reduction, const float *values) {
    hc_box own = hc_subdomain_of(reduction->grid, reduction->domain);
    hc_partial_sum totals[NB];
    double vectors[NB][NF];
    hc_reduce_slice(reduction, totals);
    hc_reduce_vectors(reduction->grid, reduction->domain, values, hc_element_size(own.shape) / NF,
                      NF, vectors[0]);
    for (int b = 0; b < own.shape.nb; b++) {
        double by_feature[NF] = {0};
        hc_partial_sum all =
            sum_naively(reduction->domain.shape, own.first_element + b, by_feature);
        assert_memory_equal(&reduction->totals[own.first_element + b], &all, sizeof all);
        assert_memory_equal(vectors[b], by_feature, sizeof by_feature);
    }
}

static void check_grid(const hc_grid *grid) {
    const hc_domain domains[] = {{{.nb = NB, .nz = NZ, .ny = NY, .nx = NX, .nf = NF}, false},
                                 {{.nb = NB, .nz = 1, .ny = 1, .nx = 1, .nf = NF}, true}};
    hc_pool pool = {0};
    hc_reduction reductions[2];
    for (int i = 0; i < 2; i++) {
        assert_true(hc_reduction_create(&reductions[i], &pool, grid, domains[i]));
        check_slice(&reductions[i], fill(&reductions[i], &pool));
    }
    hc_partial_sum totals[2 * NB];
    reductions[0].next = &reductions[1];
    hc_reduce_batch(reductions, totals);
    for (int i = 0; i < 2 * NB; i++) {
        hc_partial_sum all = sum_naively(domains[i / NB].shape, i % NB, (double[NF]){0});
        assert_memory_equal(&reductions[i / NB].totals[i % NB], &all, sizeof all);
    }
    hc_pool_free(&pool);
}

static void every_layout_gives_the_sums_and_extremes_of_the_whole(void **state) {
    (void)state;
    int ranks = world().size;
    for (int x = 1; x <= ranks; x *= 2) {
        for (int y = 1; x * y <= ranks; y *= 2) {
            hc_place size = {x, y, 1, ranks / x / y};
            hc_grid grid = hc_grid_create(world(), size, size);
            check_grid(&grid);
            hc_grid_free(&grid);
        }
    }
}

static void a_nan_on_one_rank_spoils_the_sum_but_not_the_extremes(void **state) {
    (void)state;
    float values[] = {(float)world().rank, world().rank == world().size - 1 ? NAN : -3};
    hc_partial_sum partial = hc_sum_values(values, 2, 0);
    hc_reduce_partials(world(), &partial, 1);
    assert_true(isnan(partial.sum) && partial.count == 2 * world().size);
    assert_true(partial.least == (world().size > 1 ? -3 : 0));
    assert_true(partial.greatest == world().size - 1);
}

static void a_running_sum_ends_with_that_of_all_ranks(void **state) {
    (void)state;
    int ranks = world().size;
    float values[] = {1, (float)world().rank};
    hc_running_sum sum;
    hc_start_sum(world(), values, 2, &sum);
    hc_nudge_sum(&sum);
    hc_finish_sum(&sum);
    assert_true(values[0] == (float)ranks && 2 * values[1] == (float)(ranks * (ranks - 1)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_layout_gives_the_sums_and_extremes_of_the_whole),
        cmocka_unit_test(a_nan_on_one_rank_spoils_the_sum_but_not_the_extremes),
        cmocka_unit_test(a_running_sum_ends_with_that_of_all_ranks),
    };
    return run_on_ranks(tests, HC_COUNT(tests));
}
