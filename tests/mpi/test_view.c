// Views against their definition: each value is that of its position in the whole layer.
// ranks: 1 6
#include "mpi/view.h"
#include "tests/mpi/positions.h"
#include "tests/support/ranks.h"

static const hc_shape LAYER = {.nb = 2, .nz = 2, .ny = 6, .nx = 6, .nf = 3};
static const hc_place GRIDS[] = {{.x = 1, .y = 1, .b = 1},
                                 {.x = 3, .y = 2, .b = 1},
                                 {.x = 6, .y = 1, .b = 1},
                                 {.x = 1, .y = 3, .b = 2}};
static const hc_point HALO = {.z = 1, .y = 2, .x = 1};

typedef struct {
    const hc_grid *grid;
    hc_domain domain;
    unsigned seed;
} trial;

// Seed 0 asks for what the rank has. The others ask for any box, even an empty or too large one.
static hc_box wants(const void *context, hc_place place) {
    const trial *t = context;
    if (t->seed == 0)
        return hc_box_with_halo(hc_share(t->domain, t->grid->size, place), HALO);
    unsigned state = 100 * t->seed + (unsigned)hc_place_index(t->grid->size, place);
    hc_box box = {.first_element = rand_r(&state) % 2, .shape.nb = 1 + rand_r(&state) % 2};
    for (int a = 0; a < HC_AXES; a++) {
        box.origin.at[a] = rand_r(&state) % (LAYER.extent[a] + 2) - 3;
        box.shape.extent[a] = rand_r(&state) % 10;
    }
    return box;
}

static void check(const trial *t) {
    HC_SCOPED(hc_pool) pool = {0};
    hc_box own = hc_subdomain_of(t->grid, t->domain), held = hc_box_with_halo(own, HALO), common;
    hc_box whole = hc_box_with_halo((hc_box){.shape = LAYER}, HALO);
    hc_tensor tensor;
    assert_true(hc_tensor_create(&tensor, &pool, own.shape, HALO));
    hc_view *view = hc_view_create(&pool, t->grid, t->domain, &tensor, wants, t);
    assert_non_null(view);
    hc_box box = hc_view_box(view);
    bool overlaps = hc_box_intersect(whole, wants(t, t->grid->at), &common);
    assert_int_equal(hc_shape_size(box.shape), overlaps ? hc_shape_size(common.shape) : 0);
    for (int use = 1; use <= 2; use++) {
        for (int64_t i = 0; i < hc_shape_size(held.shape); i++)
            *value_at(&tensor, own, position_in(held, i)) =
                (float)use * label(whole, position_in(held, i));
        hc_tensor seen = hc_view_fill(view, &tensor);
        for (int64_t i = 0; i < hc_shape_size(box.shape); i++) {
            coordinates p = position_in(box, i);
            assert_true(*value_at(&seen, box, p) == (float)use * label(whole, p));
            if (t->seed == 0)
                assert_ptr_equal(value_at(&seen, box, p), value_at(&tensor, own, p));
        }
    }
}

static void a_view_shows_its_box_and_copies_only_if_it_must(void **state) {
    (void)state;
    for (int g = 0; g < HC_COUNT(GRIDS); g++) {
        if (hc_place_count(GRIDS[g]) > world().size)
            continue;
        hc_grid grid = hc_grid_create(world(), GRIDS[g], GRIDS[g]);
        for (unsigned seed = 0; grid.all.size > 0 && seed < 12; seed++)
            check(&(trial){&grid, {.shape = LAYER, .replicated = seed % 4 == 3}, seed});
        hc_grid_free(&grid);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_view_shows_its_box_and_copies_only_if_it_must),
    };
    return run_on_ranks(tests, HC_COUNT(tests));
}
