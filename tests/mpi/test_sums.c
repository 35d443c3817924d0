// Sums over a layer, on every way to split it among ranks and threads, against one plain loop.
// ranks: 1 6
#include "mpi/sums.h"
#include "tests/support/ranks.h"

#include <math.h>

enum { NB = 6, NF = 3, THREADS = 3 };

// Of so many sizes that any order of plain additions would show.
static float value_at(int b, hc_point at, int f) {
    int n = b * 131 + at.z * 71 + at.y * 37 + at.x * 17 + f * 5;
    return ldexpf(sinf((float)n), n % 90 - 45);
}

static void add_box(hc_box box, int element, int thread, int threads, hc_sum *sums) {
    for (int64_t row = thread; row < (int64_t)box.shape.nz * box.shape.ny; row += threads) {
        for (hc_point at = hc_start_of_row(box, row); at.x < box.origin.x + box.shape.nx; at.x++) {
            for (int f = 0; f < NF; f++) {
                float value = value_at(element, at, f);
                hc_sum_add(&sums[f], value);
                hc_sum_show(&sums[f], 1, &value);
            }
        }
    }
}

static void assert_totals(const hc_sums *sums, int element, hc_span summed) {
    hc_sum expected[NF] = {0};
    for (int b = summed.first; b < summed.end; b++)
        add_box((hc_box){.shape = sums->domain.shape}, b, 0, 1, expected);
    assert_memory_equal(hc_sums_totals(sums, element), expected, sizeof expected);
}

static void check_alone(hc_sums *sums) {
    hc_box own = hc_subdomain_of(sums->grid, sums->domain);
    for (int thread = 0; thread < THREADS; thread++)
        for (int b = 0; b < own.shape.nb; b++)
            add_box(own, own.first_element + b, thread, THREADS, hc_sums_part(sums, thread, b));
    hc_reduce_in_slice(sums);
    for (int b = own.first_element; b < hc_end_element(own); b++)
        assert_totals(sums, b, (hc_span){b, b + 1});
    hc_reduce_over_batch(sums);
    assert_totals(sums, 0, (hc_span){0, NB});
}

static void check_grid(const hc_grid *grid) {
    const hc_domain domains[] = {{{.nb = NB, .nz = 2, .ny = 5, .nx = 4, .nf = NF}, false},
                                 {{.nb = NB, .nz = 1, .ny = 1, .nx = 1, .nf = NF}, true}};
    hc_pool pool = {0};
    hc_sums sums[2];
    for (int i = 0; i < 2; i++) {
        assert_true(hc_sums_create(&sums[i], &pool, grid, domains[i], NF, THREADS));
        check_alone(&sums[i]);
    }
    hc_sum room[2 * NB * NF];
    sums[0].next = &sums[1];
    hc_reduce_together(sums, room);
    for (int i = 0; i < 2 * NB; i++)
        assert_totals(&sums[i / NB], i % NB, (hc_span){i % NB, i % NB + 1});
    hc_pool_free(&pool);
}

static void every_layout_gives_the_sums_and_extremes_of_the_whole(void **state) {
    (void)state;
    int ranks = world().size;
    for (int index = 0; index < ranks * ranks * ranks; index++) {
        hc_place size = {index % ranks + 1, index / ranks % ranks + 1, index / ranks / ranks + 1};
        if (ranks % hc_places_in_a_slice(size) != 0)
            continue;
        size.b = ranks / hc_places_in_a_slice(size);
        hc_grid grid = hc_grid_create(world(), size, size);
        check_grid(&grid);
        hc_grid_free(&grid);
    }
}

static void a_nan_on_one_rank_spoils_the_sum_of_all(void **state) {
    (void)state;
    hc_sum sum = {0};
    hc_sum_add(&sum, world().rank == world().size - 1 ? NAN : 1);
    hc_reduce_sums(world(), &sum, 1);
    assert_true(isnan(hc_sum_value(&sum)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_layout_gives_the_sums_and_extremes_of_the_whole),
        cmocka_unit_test(a_nan_on_one_rank_spoils_the_sum_of_all),
    };
    return run_on_ranks(tests, HC_COUNT(tests));
}
