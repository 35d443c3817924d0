// Sums that have no order: any order and grouping give the same bytes, and so does the kernel.
#include "tests/support/unit.h"

#include <float.h>

enum { COUNT = 9000, MOST_FEATURES = 70 };

// Zeros, and both signs of so many binades. Powers of two lie on the edges of the bins.
static void fill(float *values, hc_taus *random, int binades) {
    int middle = random_int(random, binades - 120, 120 - binades);
    for (int i = 0; i < COUNT; i++) {
        float digits = i % 3 ? random_value(random) : (float)random_int(random, -1, 1);
        values[i] = ldexpf(digits, middle + random_int(random, -binades, binades));
    }
}

static double term_of(hc_terms kind, double x, double y) {
    return kind == HC_VALUES       ? x
           : kind == HC_MAGNITUDES ? fabs(x)
                                   : x * (kind == HC_SQUARES ? x : y);
}

static void the_kernel_on_any_pieces_gives_single_additions_in_reverse(void **state) {
    const hc_kernels *kernels = *state;
    static float x[COUNT], y[COUNT];
    hc_taus random = hc_taus_seeded(1);
    for (int trial = 0; trial < 160; trial++) {
        hc_terms kind = (hc_terms)(trial % 4);
        int features = random_int(&random, 1, trial % 3 ? 4 : MOST_FEATURES);
        int pixels = COUNT / features;
        fill(x, &random, random_int(&random, 0, 60));
        fill(y, &random, random_int(&random, 0, 60));
        if (trial % 7 == 0)
            x[random_int(&random, 0, COUNT - 1)] = trial % 14 ? NAN : -INFINITY;
        hc_sum expected[MOST_FEATURES] = {0}, found[2][MOST_FEATURES] = {0};
        for (int i = pixels * features - 1; i >= 0; i--)
            hc_sum_add(&expected[i % features], term_of(kind, x[i], y[i]));
        for (int at = 0, run, piece = 0; at < pixels * features; at += run, piece++) {
            run = features * random_int(&random, 1, pixels - at / features);
            kernels->add_terms(kind, run, features, x + at, y + at, found[piece % 2]);
        }
        for (int f = 0; f < features; f++)
            hc_sum_merge(&found[0][f], &found[1][f]);
        assert_memory_equal(found[0], expected, sizeof expected);
    }
}

static void magnitudes_are_summed_pixel_by_pixel(void **state) {
    const hc_kernels *kernels = *state;
    float values[2 * MOST_FEATURES + HC_TENSOR_SLACK], sums[2];
    for (int i = 0; i < HC_COUNT(values); i++)
        values[i] = (float)(i % 2 ? i : -i);
    for (int n = 1; n <= MOST_FEATURES; n++) {
        kernels->sum_magnitudes(2, n, values, sums);
        assert_true(2 * (int)sums[0] == n * (n - 1) && 2 * (int)sums[1] == n * (3 * n - 1));
    }
}

static double sum_of(int count, const double *terms) {
    hc_sum sum = {0};
    for (int i = 0; i < count; i++)
        hc_sum_add(&sum, terms[i]);
    return hc_sum_value(&sum);
}

static void a_term_loses_little_beside_the_largest_at_every_scale(void **state) {
    (void)state;
    for (int exponent = -900; exponent < 990; exponent++) {
        double large = ldexp(exponent % 2 ? 1 : -1.7, exponent), small = large * 1.2345e-7;
        assert_true(fabs(sum_of(3, (double[]){small, large, -large}) - small) <=
                    fabs(large) * 0x1p-48);
    }
}

static void what_is_not_finite_propagates(void **state) {
    (void)state;
    assert_true(sum_of(0, NULL) == 0);
    assert_true(sum_of(2, (double[]){1, INFINITY}) == INFINITY);
    assert_true(sum_of(2, (double[]){-DBL_MAX, 1}) == -INFINITY);
    assert_true(isnan(sum_of(2, (double[]){INFINITY, -INFINITY})));
    assert_true(isnan(sum_of(2, (double[]){NAN, 1})));
}

static void extremes_pass_over_nan_and_the_sign_of_zero(void **state) {
    (void)state;
    hc_sum sum = {0}, other = {0};
    assert_true(hc_sum_least(&sum) == INFINITY && hc_sum_greatest(&sum) == -INFINITY);
    hc_sum_show(&sum, 10, (float[]){NAN, -2, -3, -2, -2, -2, -2, -2, -0.0F, NAN});
    assert_true(hc_sum_least(&sum) == -3 && hc_sum_greatest(&sum) == 0);
    assert_false(signbit(hc_sum_greatest(&sum)));
    hc_sum_show(&other, 1, (float[]){INFINITY});
    hc_sum_merge(&sum, &other);
    assert_true(hc_sum_least(&sum) == -3 && hc_sum_greatest(&sum) == INFINITY);
}

int main(void) {
    struct CMUnitTest tests[] = {
        cmocka_unit_test(the_kernel_on_any_pieces_gives_single_additions_in_reverse),
        cmocka_unit_test(magnitudes_are_summed_pixel_by_pixel),
        cmocka_unit_test(a_term_loses_little_beside_the_largest_at_every_scale),
        cmocka_unit_test(what_is_not_finite_propagates),
        cmocka_unit_test(extremes_pass_over_nan_and_the_sign_of_zero),
    };
    return run_for_each_table(tests, HC_COUNT(tests));
}
