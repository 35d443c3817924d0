// Who owns what: shares, boxes, and the groups of ranks that a grid makes.
// ranks: 1 6
#include "tests/mpi/positions.h"
#include "tests/support/ranks.h"

static const hc_shape SHAPE = {.nb = 4, .nz = 2, .ny = 6, .nx = 12, .nf = 2};

static int owners_of(hc_domain domain, hc_place parts, coordinates p) {
    int owners = 0;
    for (int part = 0; part < hc_place_count(parts); part++)
        owners += is_in(hc_share(domain, parts, hc_place_at(parts, part)), p);
    return owners;
}

static void each_value_has_one_owner_or_one_in_each_copy(void **state) {
    (void)state;
    const hc_place grids[] = {{1, 1, 1, 1}, {4, 1, 1, 1},  {1, 6, 1, 1}, {1, 1, 1, 4},
                              {3, 2, 1, 2}, {12, 6, 2, 4}, {5, 4, 3, 2}, {13, 1, 2, 1}};
    for (int g = 0; g < HC_COUNT(grids); g++) {
        for (int64_t i = 0; i < hc_shape_size(SHAPE); i++) {
            coordinates p = position_in((hc_box){.shape = SHAPE}, i);
            assert_int_equal(owners_of((hc_domain){SHAPE, false}, grids[g], p), 1);
            assert_int_equal(owners_of((hc_domain){SHAPE, true}, grids[g], p),
                             hc_places_in_a_slice(grids[g]));
        }
    }
}

static void uneven_parts_lie_on_the_grain_and_make_up_the_windows(void **state) {
    (void)state;
    hc_taus random = hc_taus_seeded(2);
    for (int trial = 0; trial < 300; trial++) {
        int grain = random_int(&random, 1, 4), cell = random_int(&random, 1, 4);
        int blocks = random_int(&random, 1, 5), parts = cell * blocks, end = 0;
        hc_domain domain = {SHAPE, .grain.z = grain};
        domain.shape.nz = grain * random_int(&random, 1, 20);
        int largest = hc_cut(domain, HC_Z, parts, 1);
        for (int z = 0; z < parts; z++) {
            hc_box part = hc_share(domain, (hc_place){1, 1, parts, 1}, (hc_place){.z = z});
            assert_int_equal(part.origin.z, end);
            assert_true(part.shape.nz == largest || part.shape.nz == largest - grain);
            assert_int_equal(part.shape.nx, part.shape.nz > 0 ? SHAPE.nx : 0);
            assert_int_equal(hc_box_is_empty(hc_box_with_halo(part, (hc_point){.at = {1, 1, 1}})),
                             part.shape.nz == 0);
            assert_true(end % grain == 0 &&
                        (z % cell != 0 || end == hc_cut(domain, HC_Z, blocks, z / cell)));
            end += part.shape.nz;
        }
        assert_int_equal(end, domain.shape.nz);
    }
}

static hc_box random_box(hc_taus *random) {
    hc_box box = {.first_element = random_int(random, 0, 2),
                  .shape = {.nb = random_int(random, 1, 3), .nf = 2}};
    for (int axis = 0; axis < HC_AXES; axis++) {
        box.origin.at[axis] = random_int(random, -2, 1);
        box.shape.extent[axis] = random_int(random, 1, 5);
    }
    return box;
}

static void an_intersection_holds_what_both_boxes_hold(void **state) {
    (void)state;
    hc_taus random = hc_taus_seeded(1);
    for (int trial = 0; trial < 500; trial++) {
        hc_box a = random_box(&random), b = random_box(&random), common;
        bool do_meet = hc_box_intersect(a, b, &common);
        int64_t in_both = 0;
        for (int64_t i = 0; i < hc_shape_size(a.shape); i++) {
            coordinates p = position_in(a, i);
            in_both += is_in(b, p);
            assert_int_equal(do_meet && is_in(common, p), is_in(b, p));
        }
        assert_int_equal(do_meet, in_both > 0);
        assert_int_equal(do_meet ? hc_shape_size(common.shape) : 0, in_both);
    }
}

static void shards_cover_a_data_set_in_near_equal_parts(void **state) {
    (void)state;
    const int64_t totals[] = {0, 1, 6, 7, 100, 5000000000};
    for (int t = 0; t < HC_COUNT(totals); t++) {
        assert_int_equal(hc_shard_start(totals[t], 0, 7), 0);
        assert_int_equal(hc_shard_start(totals[t], 7, 7), totals[t]);
        for (int shard = 0; shard < 7; shard++)
            assert_in_range(hc_shard_start(totals[t], shard + 1, 7) -
                                hc_shard_start(totals[t], shard, 7),
                            totals[t] / 7, (totals[t] + 6) / 7);
    }
}

static void assert_same_seat(hc_comm found, hc_comm expected) {
    assert_int_equal(found.rank, expected.rank);
    assert_int_equal(found.size, expected.size);
}

static void check_groups(const hc_grid *grid) {
    hc_grid members[6];
    hc_gather_to_all(grid->block, grid, sizeof *grid, members);
    for (int i = 0; i < grid->block.size; i++) {
        assert_true(hc_same_place(members[i].block_at, grid->block_at));
        hc_domain domain = {SHAPE, false};
        hc_box part = hc_subdomain_of(&members[i], domain), common;
        assert_true(hc_box_intersect(part, hc_window_of(grid, domain), &common));
        assert_int_equal(hc_shape_size(common.shape), hc_shape_size(part.shape));
    }
    hc_gather_to_all(grid->slice, grid, sizeof *grid, members);
    for (int i = 0; i < grid->slice.size; i++)
        assert_int_equal(members[i].at.b, grid->at.b);
}

static void a_grid_has_the_groups_that_a_dry_run_assumes(void **state) {
    (void)state;
    const struct {
        hc_place size, cell;
    } layouts[] = {{{1, 1, 1, 1}, {1, 1, 1, 1}}, {{3, 2, 1, 1}, {3, 1, 1, 1}},
                   {{3, 2, 1, 1}, {1, 2, 1, 1}}, {{1, 3, 1, 2}, {1, 1, 1, 2}},
                   {{2, 1, 1, 2}, {2, 1, 1, 1}}, {{2, 2, 1, 1}, {2, 2, 1, 1}},
                   {{1, 3, 2, 1}, {1, 3, 1, 1}}, {{1, 1, 2, 2}, {1, 1, 2, 1}}};
    for (int i = 0; i < HC_COUNT(layouts); i++) {
        hc_place size = layouts[i].size, cell = layouts[i].cell;
        if (hc_place_count(size) > world().size)
            continue;
        hc_grid grid = hc_grid_create(world(), size, cell);
        if (world().rank >= hc_place_count(size)) {
            assert_int_equal(grid.all.size, 0);
        } else {
            hc_grid assumed = hc_grid_for_dry_run(size, cell, world().rank);
            assert_same_seat(grid.all, assumed.all);
            assert_same_seat(grid.block, assumed.block);
            assert_same_seat(grid.slice, assumed.slice);
            assert_int_equal(hc_place_index(size, grid.at), world().rank);
            check_groups(&grid);
        }
        hc_grid_free(&grid);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_value_has_one_owner_or_one_in_each_copy),
        cmocka_unit_test(uneven_parts_lie_on_the_grain_and_make_up_the_windows),
        cmocka_unit_test(an_intersection_holds_what_both_boxes_hold),
        cmocka_unit_test(shards_cover_a_data_set_in_near_equal_parts),
        cmocka_unit_test(a_grid_has_the_groups_that_a_dry_run_assumes),
    };
    return run_on_ranks(tests, HC_COUNT(tests));
}
