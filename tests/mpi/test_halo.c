// Halos against their definition: each halo value is that of one position of the whole layer.
// ranks: 1 6
#include "mpi/halo.h"
#include "tests/mpi/positions.h"
#include "tests/support/ranks.h"

static const hc_box WHOLE = {.shape = {.nb = 2, .nz = 2, .ny = 6, .nx = 6, .nf = 3}};
// The last two have uneven and empty parts.
static const hc_place GRIDS[] = {{1, 1, 1, 1}, {3, 2, 1, 1}, {6, 1, 1, 1}, {1, 3, 1, 2},
                                 {2, 2, 1, 1}, {1, 2, 2, 1}, {5, 1, 1, 1}, {2, 1, 3, 1}};
// None, along one axis, with corners, wider than a neighbour, and wider than twice the layer.
static const hc_point HALOS[] = {{.x = 0},         {.x = 1},
                                 {.y = 2},         {.z = 1, .y = 1, .x = 1},
                                 {.y = 4, .x = 3}, {.z = 3, .y = 7, .x = 13}};
enum { UNTOUCHED = -1, PADDING = -2 };

typedef struct {
    const hc_grid *grid;
    hc_domain domain;
    hc_border border;
    hc_box own, extended;
    hc_tensor tensor;
    hc_halo_plan *plan;
} trial;

// Moves a position to the one that supplies its value. False if none does.
static bool find_source(const trial *t, coordinates *p) {
    for (int axis = 0; t->border != HC_FIXED_BORDER && axis < HC_AXES; axis++) {
        int *at = &p->point.at[axis], size = WHOLE.shape.extent[axis];
        while (*at < 0 || *at >= size)
            *at = t->border == HC_PERIODIC_BORDER ? *at + (*at < 0 ? size : -size)
                  : *at < 0                       ? -1 - *at
                                                  : 2 * size - 1 - *at;
    }
    return is_in(WHOLE, *p);
}

static void run_trial(trial t, hc_point halo, void (*check)(trial *)) {
    hc_pool pool = {0};
    t.own = hc_subdomain_of(t.grid, t.domain);
    t.extended = hc_box_with_halo(t.own, halo);
    assert_true(hc_tensor_create(&t.tensor, &pool, t.own.shape, halo));
    t.plan = hc_halo_plan_create(&pool, t.grid, t.domain, &t.tensor, t.border);
    assert_non_null(t.plan);
    check(&t);
    hc_pool_free(&pool);
}

static void for_each_trial(void (*check)(trial *)) {
    for (int g = 0; g < HC_COUNT(GRIDS); g++) {
        if (hc_place_count(GRIDS[g]) > world().size)
            continue;
        hc_grid grid = hc_grid_create(world(), GRIDS[g], GRIDS[g]);
        for (int h = 0; grid.all.size > 0 && h < HC_COUNT(HALOS); h++)
            for (hc_border border = 0; border <= HC_PERIODIC_BORDER; border++)
                for (int replicated = 0; replicated < 2; replicated++)
                    run_trial((trial){&grid, {WHOLE.shape, replicated}, border}, HALOS[h], check);
        hc_grid_free(&grid);
    }
}

static void write_labels(trial *t, float factor) {
    for (int64_t i = 0; i < hc_shape_size(t->extended.shape); i++) {
        coordinates p = position_in(t->extended, i);
        *value_at(&t->tensor, t->own, p) = is_in(t->own, p) ? factor * label(WHOLE, p) : UNTOUCHED;
    }
}

// With `only_local`, values that another rank supplies are not looked at.
static void assert_labels(trial *t, float factor, float outside, bool only_local) {
    for (int64_t i = 0; i < hc_shape_size(t->extended.shape); i++) {
        coordinates p = position_in(t->extended, i), source = p;
        bool has_source = find_source(t, &source);
        if (only_local && has_source && !is_in(t->own, source))
            continue;
        float expected = has_source ? factor * label(WHOLE, source) : outside;
        assert_true(*value_at(&t->tensor, t->own, p) == expected);
    }
}

static void check_exchange(trial *t) {
    for (int use = 1; use <= 2; use++) {
        write_labels(t, use);
        hc_halo_exchange(t->plan, &t->tensor);
        assert_labels(t, use, UNTOUCHED, false);
    }
    hc_halo_fill_outside(t->plan, &t->tensor, PADDING);
    assert_labels(t, 2, PADDING, false);
}

static void check_halves(trial *t) {
    write_labels(t, 1);
    hc_halo_start(t->plan, &t->tensor);
    assert_labels(t, 1, UNTOUCHED, true);
    hc_halo_finish(t->plan, &t->tensor);
    assert_labels(t, 1, UNTOUCHED, false);
}

// Small integers, whose sums are exact in any order.
static void an_exchange_gives_each_halo_value_that_of_its_source(void **state) {
    (void)state;
    for_each_trial(check_exchange);
}

static void between_the_halves_only_what_other_ranks_supply_is_stale(void **state) {
    (void)state;
    for_each_trial(check_halves);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_exchange_gives_each_halo_value_that_of_its_source),
        cmocka_unit_test(between_the_halves_only_what_other_ranks_supply_is_stale),
    };
    return run_on_ranks(tests, HC_COUNT(tests));
}
