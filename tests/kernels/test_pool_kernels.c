// The pooling kernel against plain loops, on small integers, which tie and sum exactly.
#include "tests/support/unit.h"

enum { TRIALS = 1500, UNTOUCHED = 77 };

static float pool_plainly(const hc_window_row *row, int x, int feature, int32_t *winner) {
    float result = 0;
    *winner = HC_NO_PLACE;
    hc_shape window = {.nb = 1, .nz = row->nz, .ny = row->ny, .nx = row->x.patch, .nf = 1};
    for (int place = 0; place < hc_element_size(window); place++) {
        hc_point at = hc_point_at(window, place);
        float value = row->input[at.z * row->stride_z + at.y * row->stride_y +
                                 (int64_t)(hc_head(row->x, x) + at.x) * row->features + feature];
        if (row->rule == HC_WINDOW_SUM) {
            result += value;
        } else if ((value != 0 || row->rule == HC_WINDOW_MAX) &&
                   (*winner == HC_NO_PLACE || value >= result || isnan(value))) {
            result = value;
            *winner = place;
        }
    }
    return result;
}

static hc_window_row random_row(hc_taus *random) {
    int ratio = 1 << random_int(random, 0, 3), side = random_int(random, 1, 3);
    hc_axis axis = hc_centred_axis(ratio, 1, ratio == 1 ? 2 * side - 1 : side);
    return (hc_window_row){.rule = random_int(random, HC_WINDOW_SUM, HC_WINDOW_MAX_OF_NONZERO),
                           .nz = random_int(random, 1, 2),
                           .ny = random_int(random, 1, 3),
                           .x = random_int(random, 0, 2) ? hc_reverse_axis(axis) : axis,
                           .features = random_int(random, 1, random_int(random, 0, 3) ? 9 : 90),
                           .count = random_int(random, 1, 100)};
}

static void check_row(const hc_kernels *kernels, const hc_window_row *row, bool wants_places) {
    int count = row->count * row->features;
    float *out = zeroed(count, sizeof *out);
    int32_t *places = zeroed(count, sizeof *places), winner;
    hc_fill(out, count + 1, UNTOUCHED);
    places[count] = UNTOUCHED;
    kernels->pool_row(row, -2, out, wants_places ? places : NULL);
    for (int i = 0; i < count; i++) {
        float value = pool_plainly(row, i / row->features, i % row->features, &winner);
        assert_true(isnan(value) ? isnan(out[i]) : out[i] == UNTOUCHED - 2 * value);
        if (wants_places && row->rule != HC_WINDOW_SUM)
            assert_int_equal(places[i], winner);
    }
    assert_true(out[count] == UNTOUCHED && places[count] == UNTOUCHED);
    free(out);
    free(places);
}

static void any_window_is_pooled(void **state) {
    hc_taus random = hc_taus_seeded(1);
    for (int trial = 0; trial < TRIALS; trial++) {
        hc_window_row row = random_row(&random);
        int first = hc_head(row.x, 0), end = hc_head(row.x, row.count - 1) + row.x.patch;
        row.stride_y = (int64_t)(end - first) * row.features;
        row.stride_z = row.ny * row.stride_y;
        int size = (int)(row.nz * row.stride_z);
        float *values = random_values(&random, size, 0.4F);
        for (int i = 0; i < size; i++)
            values[i] = roundf(3 * values[i]);
        values[random_int(&random, 0, size - 1)] = NAN;
        row.input = values - (int64_t)first * row.features;
        check_row(*state, &row, trial % 2);
        free(values);
    }
}

int main(void) {
    struct CMUnitTest tests[] = {cmocka_unit_test(any_window_is_pooled)};
    return run_for_each_table(tests, HC_COUNT(tests));
}
