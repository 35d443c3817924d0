// The solver's kernels, against coordinate descent in double on one position.
#include "tests/support/unit.h"

enum { TRIALS = 200, MOST_FEATURES = 300, SWEEPS = 3 };

// One input, whose rows have a gap between them that no kernel may touch.
typedef struct {
    int features, length, count;
    int64_t span;
    hc_footprint footprint;
    hc_code_position position;
    hc_descent_rule rule;
    hc_coordinate set[MOST_FEATURES];
    float *atoms, *weights, *gram;
} problem;

static int64_t place_of(const problem *p, int i) {
    return i / p->footprint.run * p->footprint.stride_y + i % p->footprint.run;
}

static const float *atom_of(const problem *p, int feature) {
    return p->atoms + feature * p->position.atom_size;
}

static void draw_atoms(hc_taus *random, problem *p) {
    p->atoms = zeroed(p->features * p->position.atom_size, sizeof(float));
    p->gram = zeroed((int64_t)p->features * p->features + HC_TENSOR_SLACK, sizeof(float));
    for (int f = 0; f < p->features; f++)
        for (int i = 0; i < p->length; i++)
            p->atoms[f * p->position.atom_size + i] = 1 + random_value(random) * 4 * (float)(i > 0);
    for (int f = 0; f < p->features; f++)
        for (int g = 0; g < p->features; g++)
            for (int i = 0; i < p->length; i++)
                p->gram[f * p->features + g] += atom_of(p, f)[i] * atom_of(p, g)[i];
}

// Trials take turns at plain atoms, weighted ones, and ones with a Gram matrix.
static void pose(const hc_kernels *kernels, hc_taus *random, uint32_t trial, problem *p) {
    static const float relaxations[SWEEPS] = {1.5F, 1.5F, 1};
    int run = random_int(random, 1, 40), slices = random_int(random, 1, 2);
    int rows = random_int(random, 1, 5), stride = HC_ATOM_VECTORS * kernels->lanes;
    *p = (problem){trial % 10 == 2 ? 150 : random_int(random, 1, 30), slices * rows * run,
                   .span = (int64_t)slices * rows * (run + 1)};
    p->weights = zeroed(p->span, sizeof(float));
    for (int64_t i = 0; i < p->span; i++)
        p->weights[i] = trial % 3 == 1 && i > 0 ? (float)random_int(random, 0, 2) : 1;
    p->footprint = (hc_footprint){random_values(random, p->span, 1), p->weights, slices, rows, run,
                                  (int64_t)rows * (run + 1),         run + 1};
    int64_t size = (int64_t)hc_ceil_div(p->length, stride) * stride;
    p->position = (hc_code_position){&p->footprint, 1, trial % 3 == 1, .atom_size = size,
                                     .scratch = zeroed(2 * size, sizeof(float))};
    draw_atoms(random, p);
    p->position.atoms = p->atoms;
    p->position.gram = (hc_matrix){trial % 3 == 2 ? p->gram : NULL, p->features};
    p->rule = (hc_descent_rule){0.3F, trial % 2 == 0, 1, relaxations + trial % SWEEPS};
    if (trial % 3 == 2)
        p->rule = (hc_descent_rule){0.3F, trial % 2 == 0, SWEEPS, relaxations};
    for (int f = 0; f < p->features; f += random_int(random, 1, 6))
        p->set[p->count++] = (hc_coordinate){f, (float)random_int(random, 0, 2) / 16};
}

static void release(problem *p) {
    free(p->atoms);
    free(p->gram);
    free(p->weights);
    free(p->footprint.residual);
    free(p->position.scratch);
}

static void subtract_naively(const problem *p, int feature, double change, float *residual) {
    for (int i = 0; i < p->length; i++)
        residual[place_of(p, i)] -= change * atom_of(p, feature)[i] * p->weights[place_of(p, i)];
}

static double update_naively(const problem *p, int feature, double value, double relaxation,
                             float *residual) {
    const float *atom = atom_of(p, feature);
    double correlation = 0, square = 0;
    for (int i = 0; i < p->length; i++) {
        correlation += (double)atom[i] * residual[place_of(p, i)];
        square += (double)atom[i] * atom[i] * p->weights[place_of(p, i)];
    }
    double moved = value + relaxation * correlation / square;
    double threshold = relaxation * p->rule.lambda / square;
    double shrunk = fmax(0, moved - threshold) + p->rule.is_signed * fmin(0, moved + threshold);
    subtract_naively(p, feature, shrunk - value, residual);
    return shrunk;
}

static void assert_residual_is(const problem *p, const float *expected) {
    for (int64_t i = 0; i < p->span; i++)
        assert_true(fabsf(p->footprint.residual[i] - expected[i]) < 1e-4F);
}

static void descends_like_naive_loops(void **state) {
    const hc_kernels *kernels = *state;
    hc_taus random = hc_taus_seeded(1);
    for (uint32_t trial = 0; trial < trials(TRIALS); trial++) {
        problem p;
        pose(kernels, &random, trial, &p);
        float *residual = copy_values(p.footprint.residual, p.span);
        double expected[MOST_FEATURES] = {0};
        for (int sweep = 0; sweep < p.rule.sweeps; sweep++)
            for (const hc_coordinate *c = p.set; c < p.set + p.count; c++)
                expected[c->feature] =
                    update_naively(&p, c->feature, sweep == 0 ? c->value : expected[c->feature],
                                   p.rule.relaxations[sweep], residual);
        int left = kernels->sparse_code.descend(&p.position, &p.rule, p.set, p.count);
        for (int i = 0; i < left; i++)
            expected[p.set[i].feature] -= p.set[i].value;
        for (int f = 0; f < p.features; f++)
            assert_true(fabs(expected[f]) < 1e-4);
        assert_residual_is(&p, residual);
        free(residual);
        release(&p);
    }
}

static void subtracts_atoms_and_gram_rows(void **state) {
    const hc_kernels *kernels = *state;
    hc_taus random = hc_taus_seeded(2);
    for (uint32_t trial = 0; trial < trials(TRIALS); trial++) {
        problem p;
        pose(kernels, &random, trial, &p);
        float *residual = copy_values(p.footprint.residual, p.span);
        float *correlations = zeroed(p.features, sizeof(float));
        for (int i = 0; i < p.count; i++)
            subtract_naively(&p, p.set[i].feature, p.set[i].value, residual);
        kernels->sparse_code.subtract(&p.position, p.set, p.count);
        assert_residual_is(&p, residual);
        kernels->sparse_code.subtract_gram_rows(p.features, (hc_matrix){p.gram, p.features}, p.set,
                                                p.count, correlations);
        for (int f = 0; f < p.features; f++) {
            double sum = 0;
            for (int i = 0; i < p.count; i++)
                sum -= (double)p.set[i].value * p.gram[p.set[i].feature * p.features + f];
            assert_true(fabs(correlations[f] - sum) < 1e-3);
        }
        assert_true(correlations[p.features] == 0);
        free(correlations);
        free(residual);
        release(&p);
    }
}

static void lists_only_violators_and_always_the_strongest(void **state) {
    const hc_kernels *kernels = *state;
    hc_taus random = hc_taus_seeded(3);
    for (uint32_t trial = 0; trial < trials(TRIALS); trial++) {
        int features = random_int(&random, 1, MOST_FEATURES);
        hc_descent_rule rule = {0.5F + hc_taus_uniform(&random) / 2, trial % 2 == 0};
        float *values = random_values(&random, features, 0.5F), strongest = rule.lambda;
        hc_violator found[MOST_FEATURES];
        int count = kernels->sparse_code.find_violators(features, values, &rule, found);
        for (int f = 0; f < features; f++) {
            values[f] = rule.is_signed ? fabsf(values[f]) : values[f];
            strongest = fmaxf(strongest, values[f]);
        }
        float listed = rule.lambda;
        for (const hc_violator *v = found; v < found + count; v++) {
            assert_true(v->feature < features && v->correlation > rule.lambda);
            assert_true(v->correlation == values[v->feature]);
            values[v->feature] = 0; // so that it cannot be listed twice
            listed = fmaxf(listed, v->correlation);
        }
        assert_true(listed == strongest);
        free(values);
    }
}

int main(void) {
    struct CMUnitTest tests[] = {
        cmocka_unit_test(descends_like_naive_loops),
        cmocka_unit_test(subtracts_atoms_and_gram_rows),
        cmocka_unit_test(lists_only_violators_and_always_the_strongest),
    };
    return run_for_each_table(tests, HC_COUNT(tests));
}
