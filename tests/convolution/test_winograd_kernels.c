// Winograd's methods on layers large enough for several regions, panels and blocks of weights:
// their errors against sums in double, and their bytes when a job is cut. test_layer_kernels.c has
// the odd geometries.
#include "tests/convolution/planning.h"

enum { SAMPLES = 60 };

// `error` bounds the root mean square of each pass's errors, over that of its results.
typedef struct {
    hc_shape input;
    int filters, taps, stride;
    double error;
} layer_kind;

static const layer_kind kinds[] = {
    {{2, .extent = {9, 14, 17}, 36}, 40, 3, 1, 5e-6},
    {{1, .extent = {7, 10, 21}, 100}, 104, 3, 1, 5e-6}, // too many weights to store
    {{1, .extent = {8, 9, 140}, 3}, 36, 3, 1, 5e-6},
    {{3, .extent = {1, 21, 70}, 20}, 33, 3, 1, 5e-6},
    {{1, .extent = {9, 14, 19}, 17}, 32, 5, 1, 1e-5},
    {{1, .extent = {18, 20, 27}, 17}, 32, 3, 2, 5e-6},
};

typedef struct {
    hc_pool pool;
    hc_taus random;
    const hc_kernels *kernels;
    hc_conv_problem problem;
    hc_operand x, y, weights;
} layer;

static hc_operand random_operand(layer *l, hc_shape shape) {
    hc_operand operand = {.box.shape = shape};
    if (!hc_tensor_create(&operand.values, &l->pool, shape, (hc_point){.x = 0}))
        abort();
    for (int64_t i = hc_shape_size(shape) - 1; i >= 0; i--)
        operand.values.origin[i] = random_value(&l->random);
    return operand;
}

static void make_layer(layer *l, const layer_kind *kind) {
    hc_conv_problem *p = &l->problem;
    *p = (hc_conv_problem){HC_CONV_LAYER,
                           {.filters = kind->filters, .channels = kind->input.nf},
                           .dilation = HC_ONES,
                           .pool = HC_ONES,
                           .allows_rounding = true,
                           .weight_sets = 1,
                           .weights = &l->weights.values};
    hc_shape input = kind->input, output = {input.nb, .nf = kind->filters};
    for (int a = 0; a < HC_AXES; a++) {
        bool is_flat = input.extent[a] == 1;
        int pad = kind->taps / 2 - random_int(&l->random, 0, kind->stride - 1);
        p->geometry.axis[a] =
            is_flat ? (hc_axis){1, 1, 1} : (hc_axis){1, kind->stride, kind->taps, pad};
        input.extent[a] += is_flat ? 0 : random_int(&l->random, 0, 2);
        output.extent[a] = hc_ceil_div(input.extent[a], p->geometry.axis[a].stretch);
    }
    p->input = whole_side(input);
    p->output = whole_side(p->block = output);
    hc_shape weights = hc_patch_shape(&p->geometry);
    weights.nb = kind->filters;
    l->x = random_operand(l, input);
    l->y = random_operand(l, output);
    l->weights = random_operand(l, weights);
}

static const hc_operand *side_written_by(const layer *l, hc_pass pass) {
    return pass == HC_FORWARD ? &l->y : pass == HC_BACKWARD_DATA ? &l->x : &l->weights;
}

// Writes the result's pixels, or else its filters, from `first` up to `end` along x.
static void run_part(layer *l, hc_pass pass, hc_operand result, hc_span part, int threads) {
    hc_conv_job job = {pass, result.box, .scale = 1, .overwrites = true, .x = l->x, .y = l->y};
    hc_term term = {l->y.box, part};
    if (pass == HC_BACKWARD_WEIGHTS) {
        term.sums = hc_array_at(&result.values, part.first);
        job.terms = &term;
        job.term_count = 1;
    } else {
        *(pass == HC_FORWARD ? &job.y : &job.x) = result;
        job.box.origin.x = part.first;
        job.box.shape.nx = part.end - part.first;
    }
    l->problem.method =
        pass == HC_BACKWARD_WEIGHTS ? &hc_winograd_correlate_method : &hc_winograd_method;
    hc_conv_run(plan_for(l->problem, pass, l->kernels, &l->pool, threads), &job);
}

// All three passes are sums of products of two of x, y and the weights, at the same places.
static double sum_at_tap(const layer *l, hc_pass pass, int b, hc_point y, hc_point tap, int feature,
                         int filter) {
    hc_point x;
    for (int a = 0; a < HC_AXES; a++)
        x.at[a] = hc_head(l->problem.geometry.axis[a], y.at[a]) + tap.at[a];
    if (!hc_box_contains(l->x.box, x) || !hc_box_contains(l->y.box, y))
        return 0;
    const float *inputs = hc_operand_at(&l->x, b, x), *outputs = hc_operand_at(&l->y, b, y);
    if (pass == HC_BACKWARD_WEIGHTS)
        return (double)inputs[feature] * outputs[filter];
    double sum = 0;
    for (int c = 0; pass == HC_FORWARD && c < l->x.box.shape.nf; c++)
        sum += (double)inputs[c] * hc_operand_at(&l->weights, feature, tap)[c];
    for (int f = 0; pass == HC_BACKWARD_DATA && f < l->y.box.shape.nf; f++)
        sum += (double)outputs[f] * hc_operand_at(&l->weights, f, tap)[feature];
    return sum;
}

static double exact_weight_gradient(const layer *l, int filter, hc_point tap, int channel) {
    hc_shape shape = l->y.box.shape;
    double sum = 0;
    for (int b = 0; b < shape.nb; b++)
        for (int64_t i = hc_element_size(shape) / shape.nf - 1; i >= 0; i--)
            sum +=
                sum_at_tap(l, HC_BACKWARD_WEIGHTS, b, hc_point_at(shape, i), tap, channel, filter);
    return sum;
}

static double exact_value(const layer *l, hc_pass pass, int b, hc_point at, int feature) {
    if (pass == HC_BACKWARD_WEIGHTS)
        return exact_weight_gradient(l, b, at, feature);
    hc_shape patch = l->weights.box.shape;
    double sum = 0;
    for (int64_t i = hc_element_size(patch) / patch.nf - 1; i >= 0; i--) {
        hc_point tap = hc_point_at(patch, i), y = at;
        for (int a = 0; pass == HC_BACKWARD_DATA && a < HC_AXES; a++) {
            hc_axis axis = l->problem.geometry.axis[a];
            int strided = at.at[a] + axis.pad - tap.at[a];
            y.at[a] = strided % axis.stretch == 0 ? strided / axis.stretch : -1;
        }
        sum += sum_at_tap(l, pass, b, y, tap, feature, 0);
    }
    return sum;
}

static double sampled_error(layer *l, hc_pass pass, const hc_operand *result) {
    hc_shape shape = result->box.shape;
    double errors = 0, values = 0;
    for (int i = 0; i < SAMPLES; i++) {
        int b = random_int(&l->random, 0, shape.nb - 1),
            f = random_int(&l->random, 0, shape.nf - 1);
        hc_point at;
        for (int a = 0; a < HC_AXES; a++)
            at.at[a] = random_int(&l->random, 0, shape.extent[a] - 1);
        double exact = exact_value(l, pass, b, at, f);
        errors += pow(hc_operand_at(result, b, at)[f] - exact, 2);
        values += exact * exact;
    }
    return sqrt(errors / values);
}

// A thin part has too few tiles for stored weights, so it takes the other order of loops.
static void check_pass(layer *l, hc_pass pass, double bound) {
    hc_shape shape = side_written_by(l, pass)->box.shape;
    hc_operand whole = random_operand(l, shape), parts = random_operand(l, shape);
    int end = pass == HC_BACKWARD_WEIGHTS ? shape.nb : shape.nx, cut = random_int(&l->random, 1, 6);
    run_part(l, pass, whole, (hc_span){0, end}, 1);
    run_part(l, pass, parts, (hc_span){0, cut}, 2);
    run_part(l, pass, parts, (hc_span){cut, end}, 3);
    assert_memory_equal(whole.values.origin, parts.values.origin,
                        (size_t)hc_shape_size(shape) * sizeof(float));
    double error = sampled_error(l, pass, &whole);
    if (!(error < bound))
        fail_msg("pass %d with %d channels has an error of %.2g", pass, l->x.box.shape.nf, error);
}

static void errors_are_as_stated_and_cuts_change_no_byte(void **state) {
    for (uint32_t seed = 0; seed < trials(HC_COUNT(kinds)); seed++) {
        const layer_kind *kind = &kinds[seed % HC_COUNT(kinds)];
        layer l = {.random = hc_taus_seeded((uint32_t)hc_scramble(seed, 0)), .kernels = *state};
        make_layer(&l, kind);
        for (hc_pass pass = HC_FORWARD; pass < HC_PASSES; pass++)
            check_pass(&l, pass, kind->error);
        hc_pool_free(&l.pool);
    }
}

int main(void) {
    struct CMUnitTest tests[] = {cmocka_unit_test(errors_are_as_stated_and_cuts_change_no_byte)};
    return run_for_each_table(tests, HC_COUNT(tests));
}
