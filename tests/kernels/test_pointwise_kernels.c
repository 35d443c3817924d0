// Layer updates and norms, at every length up to several vectors, and with NaN among the values.
#include "tests/support/unit.h"

enum { LONGEST = 100, SIZE = LONGEST + HC_TENSOR_SLACK };

typedef struct {
    float x[SIZE], y[SIZE], out[SIZE];
    double expected[SIZE];
} arrays;

// `expected` starts as `out`, so that whatever lies beyond the count must stay as it is.
static arrays random_arrays(int count) {
    hc_taus random = hc_taus_seeded((uint32_t)count + 1);
    arrays a;
    for (int i = 0; i < SIZE; i++) {
        a.x[i] = random_value(&random);
        a.y[i] = random_value(&random);
        a.expected[i] = a.out[i] = random_value(&random);
    }
    if (count % 3 == 1)
        a.x[random_int(&random, 0, count - 1)] = NAN;
    return a;
}

static void assert_expected(const arrays *a, int count) {
    for (int i = 0; i < SIZE; i++) {
        double slack = i < count ? 5e-7 : 0;
        if (isnan(a->expected[i]) ? !isnan(a->out[i])
                                  : !(fabs(a->out[i] - a->expected[i]) <= slack))
            fail_msg("value %d of %d is %.9g, not %.9g", i, count, a->out[i], a->expected[i]);
    }
}

static void add_scaled_adds(void **state) {
    const hc_kernels *kernels = *state;
    for (int count = 0; count <= LONGEST; count++) {
        arrays a = random_arrays(count);
        for (int i = 0; i < count; i++)
            a.expected[i] -= 1.5 * a.x[i];
        kernels->add_scaled(count, -1.5F, a.x, a.out);
        assert_expected(&a, count);
    }
}

static void relax_moves_towards_the_drive(void **state) {
    const hc_kernels *kernels = *state;
    for (int count = 0; count <= LONGEST; count++) {
        arrays a = random_arrays(count);
        for (int i = 0; i < count; i++)
            a.expected[i] = 0.75 * a.out[i] + 0.25 * (a.x[i] + 0.5 * a.y[i]);
        kernels->neurons.relax(count, 0.75F, a.x, 0.5F, a.y, a.out);
        assert_expected(&a, count);
    }
}

static double naive_threshold(hc_threshold rule, double v) {
    double top = (double)rule.threshold + rule.width, result = v - rule.shift;
    if (v < rule.threshold)
        result = rule.low;
    else if (v < top)
        result = rule.low + (v - rule.threshold) / rule.width * (top - rule.shift - rule.low);
    return result > rule.high ? rule.high : result;
}

static void threshold_follows_its_rule(void **state) {
    static const hc_threshold rules[] = {
        {.threshold = 0.25F, .high = INFINITY},
        {.threshold = 0.25F, .high = 0.5F, .shift = 0.25F},
        {.threshold = -0.25F, .width = 0.5F, .low = -0.5F, .high = 0.75F, .shift = 0.125F},
        {.threshold = -INFINITY, .low = -INFINITY, .high = INFINITY},
    };
    const hc_kernels *kernels = *state;
    for (const hc_threshold *rule = rules; rule < rules + HC_COUNT(rules); rule++) {
        for (int count = 0; count <= LONGEST; count++) {
            arrays a = random_arrays(count);
            a.x[count / 2] = fmaxf(rule->threshold, -1);
            for (int i = 0; i < count; i++)
                a.expected[i] = naive_threshold(*rule, a.x[i]);
            kernels->neurons.threshold(count, rule, a.x, a.out);
            assert_expected(&a, count);
        }
    }
}

static void piecewise_follows_its_segments(void **state) {
    static const hc_segment segments[] = {{-0.5F, 0, 2}, {0, -1, 0}, {0.5F, 0.25F, -1}};
    const hc_kernels *kernels = *state;
    for (int count = 0; count <= LONGEST; count++) {
        arrays a = random_arrays(count);
        a.x[count / 2] = 0.5F;
        for (int i = 0; i < count; i++) {
            double v = a.x[i];
            a.expected[i] = v < 0 ? 2 * (v + 0.5) : v < 0.5 ? -1 : 0.25 - (v - 0.5);
        }
        kernels->neurons.piecewise(count, segments, HC_COUNT(segments), a.x, a.out);
        assert_expected(&a, count);
    }
}

static void norms_are_summed_in_double(void **state) {
    const hc_kernels *kernels = *state;
    for (int count = 0; count <= LONGEST; count++) {
        arrays a = random_arrays(count);
        a.y[count / 2] = -0.5F;
        a.y[count] = NAN;
        double magnitudes = 0, squares = 0, above = 0;
        for (int i = 0; i < count; i++) {
            magnitudes += fabsf(a.y[i]);
            squares += (double)a.y[i] * a.y[i];
            above += fabsf(a.y[i]) > 0.5F;
        }
        assert_true(fabs(kernels->norm(count, a.y, HC_SUM_OF_MAGNITUDES, 0) - magnitudes) < 1e-12);
        assert_true(fabs(kernels->norm(count, a.y, HC_SUM_OF_SQUARES, 0) - squares) < 1e-12);
        assert_true(kernels->norm(count, a.y, HC_COUNT_ABOVE, 0.5F) == above);
    }
}

static void a_nan_anywhere_shows_in_the_sums(void **state) {
    const hc_kernels *kernels = *state;
    for (int at = 0; at < LONGEST; at++) {
        float values[LONGEST];
        hc_fill(values, LONGEST, 1);
        values[at] = NAN;
        assert_true(isnan(kernels->norm(LONGEST, values, HC_SUM_OF_MAGNITUDES, 0)));
        assert_true(isnan(kernels->norm(LONGEST, values, HC_SUM_OF_SQUARES, 0)));
        assert_true(kernels->norm(LONGEST, values, HC_COUNT_ABOVE, 0) == LONGEST - 1);
    }
}

int main(void) {
    struct CMUnitTest tests[] = {
        cmocka_unit_test(add_scaled_adds),
        cmocka_unit_test(relax_moves_towards_the_drive),
        cmocka_unit_test(threshold_follows_its_rule),
        cmocka_unit_test(piecewise_follows_its_segments),
        cmocka_unit_test(norms_are_summed_in_double),
        cmocka_unit_test(a_nan_anywhere_shows_in_the_sums),
    };
    return run_for_each_table(tests, HC_COUNT(tests));
}
