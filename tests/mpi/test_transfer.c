// A layer goes from the roots of the I/O blocks to the ranks and back, in bands.
// ranks: 1 6
#include "mpi/transfer.h"
#include "tests/mpi/positions.h"
#include "tests/support/ranks.h"

// One band to a plane; bands that end within a subdomain; rows that are longer than a band.
static const hc_shape SHAPES[] = {{.nb = 2, .nz = 3, .ny = 6, .nx = 6, .nf = 2},
                                  {.nb = 2, .nz = 1, .ny = 12, .nx = 6, .nf = 2000},
                                  {.nb = 2, .nz = 1, .ny = 6, .nx = 6, .nf = 11000}};
static const hc_point HALO = {.z = 1, .y = 2, .x = 1};

static void bands_walk_an_element_in_memory_order(void **state) {
    (void)state;
    for (int s = 0; s < HC_COUNT(SHAPES); s++) {
        hc_box box = hc_box_with_halo((hc_box){.shape = SHAPES[s]}, HALO);
        int64_t walked = hc_element_size(box.shape), largest = 0;
        for (hc_bands bands = hc_bands_of(box, 1); hc_next_band(&bands);) {
            int64_t size = hc_shape_size(bands.band.shape);
            assert_int_equal(index_in(box, position_in(bands.band, 0)), walked);
            walked += size;
            assert_int_equal(index_in(box, position_in(bands.band, size - 1)), walked - 1);
            assert_true(size <= HC_BAND_VALUES || bands.band.shape.ny == 1);
            largest = hc_max64(largest, size);
        }
        assert_int_equal(walked, hc_shape_size(box.shape));
        assert_int_equal(largest, hc_band_capacity(box));
    }
}

static hc_box labelled_box(hc_spread spread) {
    return hc_box_with_halo((hc_box){.shape = spread.domain.shape}, spread.subdomain->halo);
}

static void scatter_labels(hc_spread spread, hc_box band, float *values) {
    hc_box whole = labelled_box(spread);
    for (int64_t i = 0; values && i < hc_shape_size(band.shape); i++)
        values[i] = label(whole, position_in(band, i));
    hc_scatter_band(spread, band, values);
}

static void gather_labels(hc_spread spread, hc_box band, float *values) {
    hc_box whole = labelled_box(spread);
    if (values)
        hc_fill(values, hc_shape_size(band.shape), -1);
    hc_gather_band(spread, band, values);
    for (int64_t i = 0; values && i < hc_shape_size(band.shape); i++)
        assert_true(values[i] == label(whole, position_in(band, i)));
}

static void for_each_band(hc_spread spread, void (*move)(hc_spread, hc_box, float *)) {
    hc_box window = hc_spread_window(spread);
    float *values = NULL;
    if (hc_is_block_root(spread.grid))
        values = zeroed(hc_band_capacity(window), sizeof *values);
    for (int b = window.first_element; b < window.first_element + window.shape.nb; b++)
        for (hc_bands bands = hc_bands_of(window, b); hc_next_band(&bands);)
            move(spread, bands.band, values);
    free(values);
}

static void there_and_back(const hc_grid *grid, hc_domain domain, hc_point halo, bool with_halo) {
    hc_pool pool = {0};
    hc_tensor tensor;
    hc_box own = hc_subdomain_of(grid, domain), extended = hc_box_with_halo(own, halo);
    assert_true(hc_tensor_create(&tensor, &pool, own.shape, halo));
    hc_spread spread = {grid, domain, &tensor, with_halo};
    hc_box whole = labelled_box(spread);
    for_each_band(spread, scatter_labels);
    for (int64_t i = 0; i < hc_shape_size(extended.shape); i++) {
        coordinates p = position_in(extended, i);
        float expected = with_halo || is_in(own, p) ? label(whole, p) : 0;
        assert_true(*value_at(&tensor, own, p) == expected);
    }
    for_each_band(spread, gather_labels);
    hc_pool_free(&pool);
}

static void each_value_reaches_its_ranks_and_comes_back(void **state) {
    (void)state;
    const struct {
        hc_place size, cell;
    } layouts[] = {{{1, 1, 1, 1}, {1, 1, 1, 1}}, {{3, 2, 1, 1}, {3, 2, 1, 1}},
                   {{2, 3, 1, 1}, {1, 3, 1, 1}}, {{1, 3, 1, 2}, {1, 1, 1, 2}},
                   {{2, 1, 1, 2}, {2, 1, 1, 1}}, {{1, 5, 1, 1}, {1, 5, 1, 1}},
                   {{3, 1, 2, 1}, {1, 1, 2, 1}}, {{1, 1, 6, 1}, {1, 1, 2, 1}}};
    for (int i = 0; i < HC_COUNT(layouts); i++) {
        if (hc_place_count(layouts[i].size) > world().size)
            continue;
        hc_grid grid = hc_grid_create(world(), layouts[i].size, layouts[i].cell);
        if (grid.all.size > 0) {
            there_and_back(&grid, (hc_domain){SHAPES[0], false}, HALO, false);
            there_and_back(&grid, (hc_domain){SHAPES[0], false}, HALO, true);
            there_and_back(&grid, (hc_domain){SHAPES[0], true}, HALO, false);
            there_and_back(&grid, (hc_domain){SHAPES[1], false}, (hc_point){.y = 1}, true);
            there_and_back(&grid, (hc_domain){SHAPES[2], false}, (hc_point){0}, false);
        }
        hc_grid_free(&grid);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bands_walk_an_element_in_memory_order),
        cmocka_unit_test(each_value_reaches_its_ranks_and_comes_back),
    };
    return run_on_ranks(tests, HC_COUNT(tests));
}
