// Activations against their formulas in double, for many feature counts and wherever a row is cut.
#include "tests/support/unit.h"

enum { PIXELS = 19, MOST_FEATURES = 40, SIZE = PIXELS * MOST_FEATURES };
enum { CYCLE = MOST_FEATURES + HC_TENSOR_SLACK };

typedef struct {
    float centre[CYCLE], gain[CYCLE], shift[CYCLE], below[CYCLE], v[SIZE], gradient[SIZE];
    hc_activation rule;
    int count;
} example;

static void draw(example *e, hc_function function, int features, bool has_cycles) {
    hc_taus random = hc_taus_seeded((uint32_t)features);
    float *cycles[] = {e->centre, e->gain, e->shift, e->below};
    for (int i = 0; i < HC_COUNT(cycles); i++) {
        for (int f = 0; f < features; f++)
            cycles[i][f] = random_value(&random);
        hc_close_cycle(cycles[i], features);
    }
    e->count = PIXELS * features;
    for (int i = 0; i < SIZE; i++) {
        e->v[i] = 6 * random_value(&random);
        e->gradient[i] = random_value(&random);
    }
    e->rule = (hc_activation){function, features, 1.5F, 0.25F};
    if (has_cycles) {
        e->rule.scales_below = e->below;
        e->rule.map = (hc_affine_map){e->centre, e->gain, e->shift};
    }
}

static double logit(const example *e, int i) {
    int f = i % e->rule.features;
    return e->rule.map.gain ? e->gain[f] * ((double)e->v[i] - e->centre[f]) + e->shift[f] : e->v[i];
}

static double activity(const example *e, int i, double x) {
    int f = i % e->rule.features;
    double scale = e->rule.scale, sum = 0;
    switch (e->rule.function) {
    case HC_RECTIFIER:
        return x * (x > 0 ? scale : e->rule.scales_below ? e->below[f] : e->rule.scale_below);
    case HC_TANH:
        return scale * tanh(x);
    case HC_SIGMOID:
        return scale / (1 + exp(-x));
    case HC_GELU:
        return scale * x * erfc(-x / M_SQRT2) / 2;
    case HC_GELU_TANH:
        return scale * x * (1 + tanh(sqrt(2 / M_PI) * (x + 0.044715 * x * x * x))) / 2;
    case HC_SILU:
        return scale * x / (1 + exp(-x));
    default:
        for (int other = i - f; other < i - f + e->rule.features; other++)
            sum += exp(logit(e, other) - x);
        return scale / sum;
    }
}

static void assert_near(float found, double expected, const example *e, int i) {
    if (!(fabs(found - expected) <= 1.5e-6 * fmax(1, fabs(expected))))
        fail_msg("function %d, %d features: value %d is %.9g, not %.9g", e->rule.function,
                 e->rule.features, i, found, expected);
}

static void check_forwards(const hc_kernels *kernels, const example *e) {
    float whole[SIZE + 1], parts[SIZE];
    whole[e->count] = 7;
    kernels->activation.activate(e->count, &e->rule, e->v, whole);
    assert_true(whole[e->count] == 7);
    for (int i = 0; i < e->count; i++)
        assert_near(whole[i], activity(e, i, logit(e, i)), e, i);
    int cut = (1 + e->rule.features % (PIXELS - 1)) * e->rule.features;
    memcpy(parts, e->v, sizeof parts);
    kernels->activation.activate(cut, &e->rule, parts, parts);
    kernels->activation.activate(e->count - cut, &e->rule, parts + cut, parts + cut);
    assert_memory_equal(parts, whole, (size_t)e->count * sizeof(float));
}

static void check_backwards(const hc_kernels *kernels, const example *e) {
    const double step = 1e-7;
    float found[SIZE];
    memcpy(found, e->gradient, sizeof found);
    kernels->activation.backpropagate(e->count, &e->rule, e->v, found);
    for (int i = 0; i < e->count; i++) {
        double rise = activity(e, i, logit(e, i) + step) - activity(e, i, logit(e, i) - step);
        assert_near(found[i], e->gradient[i] * rise / (2 * step), e, i);
    }
}

static void functions_and_slopes_follow_their_formulas(void **state) {
    for (hc_function function = HC_RECTIFIER; function <= HC_SOFTMAX; function++) {
        for (int trial = 0; trial < 2 * MOST_FEATURES; trial++) {
            example e;
            draw(&e, function, 1 + trial / 2, trial % 2);
            check_forwards(*state, &e);
            if (function != HC_SOFTMAX)
                check_backwards(*state, &e);
        }
    }
}

static void a_map_is_added_to_a_scaled_gradient(void **state) {
    const hc_kernels *kernels = *state;
    for (int features = 1; features <= MOST_FEATURES; features++) {
        example e;
        draw(&e, HC_RECTIFIER, features, true);
        float found[SIZE];
        memcpy(found, e.gradient, sizeof found);
        kernels->activation.scale_and_add_map(e.count, features, e.below, e.rule.map, e.v, found);
        for (int i = 0; i < e.count; i++)
            assert_near(found[i], e.below[i % features] * e.gradient[i] + logit(&e, i), &e, i);
    }
}

static void huge_values_stay_finite_and_a_nan_stays(void **state) {
    const hc_kernels *kernels = *state;
    const float v[] = {3e38F, -3e38F, 1e20F, -1e20F, 90, -90, 1, NAN};
    for (hc_function function = HC_RECTIFIER; function <= HC_SOFTMAX; function++) {
        hc_activation rule = {function, 2, 1};
        float found[HC_COUNT(v)], gradient[HC_COUNT(v)];
        hc_fill(gradient, HC_COUNT(v), 1);
        kernels->activation.activate(HC_COUNT(v), &rule, v, found);
        if (function != HC_SOFTMAX)
            kernels->activation.backpropagate(HC_COUNT(v), &rule, v, gradient);
        for (int i = 0; i < HC_COUNT(v) - 2; i++)
            assert_true(isfinite(found[i]) && isfinite(gradient[i]));
        assert_true(isnan(found[HC_COUNT(v) - 1]));
    }
}

int main(void) {
    struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_and_slopes_follow_their_formulas),
        cmocka_unit_test(a_map_is_added_to_a_scaled_gradient),
        cmocka_unit_test(huge_values_stay_finite_and_a_nan_stays),
    };
    return run_for_each_table(tests, HC_COUNT(tests));
}
