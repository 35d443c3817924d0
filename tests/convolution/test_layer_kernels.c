// Every method for a network's convolutional layer against naive loops in double, on random
// geometries. Its bytes must not depend on the boxes, views and threads that it is given.
#include "tests/convolution/planning.h"

enum { TRIALS = 60, MOST_PRODUCTS = 1 << 21, MOST_TERMS = 16 };

#define METHOD(name) &(name),
static const hc_conv_method *const methods[] = {
#include "convolution/methods.def"
};

typedef struct {
    hc_pool pool;
    hc_taus random;
    hc_conv_problem problem;
    hc_tensor weights, bias;
    hc_operand x, y, argmax; // each with its halo
    hc_conv_job job;         // its scale, bias and way of writing
} layer;

static int pick(layer *l, int least, int most) {
    return random_int(&l->random, least, most);
}

static void *room_for(layer *l, int64_t count, size_t size) {
    void *room = hc_pool_alloc(&l->pool, count + HC_TENSOR_SLACK, size);
    if (!room)
        abort();
    return room;
}

static hc_operand operand_for(layer *l, hc_box box) {
    hc_operand operand = {.box = box};
    if (!hc_tensor_create(&operand.values, &l->pool, box.shape, (hc_point){.x = 0}))
        abort();
    return operand;
}

static hc_point pixel_of(hc_box box, int64_t pixel) {
    hc_point at = hc_point_at(box.shape, pixel % (hc_element_size(box.shape) / box.shape.nf));
    for (int a = 0; a < HC_AXES; a++)
        at.at[a] += box.origin.at[a];
    return at;
}

static int element_of(hc_box box, int64_t pixel) {
    return box.first_element + (int)(pixel * box.shape.nf / hc_element_size(box.shape));
}

// Beyond the edge there are zeros, unless the layer is periodic.
static hc_operand random_side(layer *l, hc_shape shape, hc_point halo) {
    hc_box whole = {.shape = shape},
           box = {0, hc_point_minus(whole.origin, halo), hc_shape_with_halo(shape, halo)};
    hc_operand side = operand_for(l, box);
    for (int64_t i = 0; i < hc_shape_size(box.shape); i++)
        if (l->problem.is_periodic || hc_box_contains(whole, pixel_of(box, i / shape.nf)))
            side.values.origin[i] = random_value(&l->random);
    return side;
}

// Two in three have a stride of 1 and a side of 3 or 5, to which the special methods apply.
static void choose_axis(layer *l, int a, uint32_t seed, int longest) {
    hc_conv_problem *p = &l->problem;
    bool is_plain = seed % 3 != 0, is_flat = a == HC_Z && seed % 7 == 1;
    int taps = is_flat ? 1 : !is_plain ? pick(l, 1, 4) : seed % 5 == 0 ? 5 : 3;
    int stride = is_plain ? 1 : pick(l, 1, 3), dilation = is_plain ? 1 : pick(l, 1, 2);
    int pool = seed % 2 || is_flat ? 1 : is_plain && seed % 8 ? 2 : pick(l, 1, 3);
    int span = (taps - 1) * dilation + 1, outputs = is_flat ? 1 : pick(l, 1, longest);
    int pad = seed % 4 < 3 ? (span - 1) / 2 : pick(l, 0, span);
    p->geometry.axis[a] = (hc_axis){1, stride, taps, pad};
    p->dilation.at[a] = dilation;
    p->pool.at[a] = pool;
    p->output.whole.extent[a] = outputs;
    p->input.whole.extent[a] =
        hc_max(1, (outputs * pool - 1) * stride + span - 2 * pad + pick(l, 0, stride * pool - 1));
}

static void choose_problem(layer *l, uint32_t seed) {
    static const int features[] = {1, 2, 3, 4, 5, 8, 17, 24, 32, 70, 130};
    hc_conv_problem *p = &l->problem;
    do {
        *p = (hc_conv_problem){HC_CONV_LAYER, .is_periodic = pick(l, 0, 3) == 0,
                               .allows_rounding = true, .weight_sets = 1, .weights = &l->weights};
        p->input.whole.nb = p->output.whole.nb = pick(l, 1, 2);
        p->input.whole.nf = p->geometry.channels = features[pick(l, 0, HC_COUNT(features) - 1)];
        p->output.whole.nf = p->geometry.filters = features[pick(l, 0, HC_COUNT(features) - 1)];
        for (int a = 0; a < HC_AXES; a++)
            choose_axis(l, a, seed, a == HC_X && pick(l, 0, 3) == 0 ? 40 : pick(l, 2, 10));
    } while (hc_shape_size(p->output.whole) * hc_pool_places(p) *
                 hc_element_size(hc_patch_shape(&p->geometry)) >
             MOST_PRODUCTS);
    p->input = whole_side(p->input.whole);
    p->output = whole_side(p->output.whole);
}

static void make_layer(layer *l, uint32_t seed) {
    *l = (layer){.random = hc_taus_seeded((uint32_t)hc_scramble(seed, 0))};
    choose_problem(l, seed);
    const hc_conv_problem *p = &l->problem;
    hc_shape weights = hc_patch_shape(&p->geometry);
    weights.nb = p->geometry.filters;
    l->weights = random_side(l, weights, (hc_point){.x = 0}).values;
    l->bias = random_side(l, (hc_shape){1, .extent = {1, 1, 1}, 130}, (hc_point){.x = 0}).values;
    l->x = random_side(l, p->input.whole, hc_conv_halo(p, HC_FORWARD));
    l->y = random_side(l, p->output.whole, hc_conv_halo(p, HC_BACKWARD_DATA));
    hc_box bytes = l->y.box;
    bytes.shape.nf = hc_argmax_floats(bytes.shape.nf);
    l->argmax = operand_for(l, bytes);
    for (int64_t i = 0; i < hc_shape_size(bytes.shape) * (int64_t)sizeof(float); i++)
        ((uint8_t *)l->argmax.values.origin)[i] = (uint8_t)pick(l, 0, hc_pool_places(p) - 1);
    l->job = (hc_conv_job){.scale = pick(l, 0, 1) ? 1 : -0.5F};
    l->job.overwrites = pick(l, 0, 1);
    l->job.bias = pick(l, 0, 1) ? l->bias.origin : NULL;
}

static int place_at(const hc_operand *argmax, int element, hc_point at, int filter) {
    return ((const uint8_t *)hc_operand_at(argmax, element, at))[filter];
}

// The channels that one tap reads for one place of a pooled pixel; NULL beyond the halo.
static float *inputs_of(const layer *l, int element, hc_point at, int place, int64_t tap) {
    const hc_conv_problem *p = &l->problem;
    hc_point within = hc_point_at((hc_shape){.extent = {p->pool.z, p->pool.y, p->pool.x}}, place);
    hc_point taps = hc_point_at(hc_patch_shape(&p->geometry), tap);
    for (int a = 0; a < HC_AXES; a++)
        at.at[a] = (at.at[a] * p->pool.at[a] + within.at[a]) * p->geometry.axis[a].stretch +
                   taps.at[a] * p->dilation.at[a] - p->geometry.axis[a].pad;
    return hc_box_contains(l->x.box, at) ? hc_operand_at(&l->x, element, at) : NULL;
}

static int64_t patch_size(const layer *l) {
    return hc_element_size(l->weights.shape);
}

static double convolve_naively(const layer *l, int element, hc_point at, int place, int filter) {
    const float *weight = l->weights.origin + filter * patch_size(l);
    double sum = l->job.bias ? l->job.bias[filter] : 0;
    for (int64_t tap = 0; tap < patch_size(l) / l->weights.shape.nf; tap++) {
        const float *inputs = inputs_of(l, element, at, place, tap);
        assert_true(inputs != NULL);
        for (int c = 0; c < l->weights.shape.nf; c++)
            sum += (double)*weight++ * inputs[c];
    }
    return sum;
}

// Adds what a box of the output gives to the gradient of the weights or of the input.
static void backpropagate_naively(const layer *l, hc_box box, double *to_weights, double *to_x) {
    for (int64_t i = 0; i < hc_shape_size(box.shape); i++) {
        int f = (int)(i % box.shape.nf), b = element_of(box, i / box.shape.nf);
        hc_point at = pixel_of(box, i / box.shape.nf);
        double gradient = (double)l->job.scale * hc_operand_at(&l->y, b, at)[f];
        for (int64_t tap = 0, nf = l->weights.shape.nf; tap < patch_size(l) / nf; tap++) {
            const float *inputs = inputs_of(l, b, at, place_at(&l->argmax, b, at, f), tap);
            for (int64_t c = 0, weight = f * patch_size(l) + tap * nf; inputs && c < nf; c++) {
                if (to_weights)
                    to_weights[weight + c] += gradient * inputs[c];
                else
                    to_x[inputs + c - l->x.values.origin] +=
                        gradient * l->weights.origin[weight + c];
            }
        }
    }
}

// All terms are below 1, so rounding grows with the root of their number.
static void assert_close(const layer *l, double found, double expected, int64_t terms) {
    if (!(fabs(found - expected) <= 1e-5 * sqrt((double)terms)))
        fail_msg("%s found %.9g, expected %.9g", l->problem.method->name, found, expected);
}

// A copy of a box, as a rank's view is.
static hc_operand view_of(layer *l, const hc_operand *side, hc_box box) {
    hc_box common;
    if (!hc_box_intersect(side->box, box, &common))
        common = (hc_box){.shape.nf = side->box.shape.nf};
    hc_operand view = operand_for(l, common);
    for (int64_t i = 0; i < hc_shape_size(common.shape); i += common.shape.nf)
        memcpy(view.values.origin + i,
               hc_operand_at(side, element_of(common, i / common.shape.nf),
                             pixel_of(common, i / common.shape.nf)),
               sizeof(float) * common.shape.nf);
    return view;
}

// One of the 16 parts of a box that is cut on each axis and along the batch.
static hc_box part_of(hc_box box, hc_shape cut, int index) {
    for (int a = 0; a < HC_AXES; a++) {
        box.origin.at[a] = index >> a & 1 ? cut.extent[a] : 0;
        box.shape.extent[a] = index >> a & 1 ? box.shape.extent[a] - cut.extent[a] : cut.extent[a];
    }
    box.first_element = index >> HC_AXES ? cut.nb : 0;
    box.shape.nb = index >> HC_AXES ? box.shape.nb - cut.nb : cut.nb;
    return box;
}

static void count_finished(void *context, hc_box finished, int thread) {
    (void)thread;
    *(int64_t *)context += hc_shape_size(finished.shape);
}

// Runs forward or backward-data as a rank does that owns `own`, and has views of the rest.
static void run_as_rank(const hc_kernels *kernels, layer *l, hc_conv_job job, hc_box own) {
    hc_conv_problem problem = l->problem;
    (job.pass == HC_FORWARD ? &problem.output : &problem.input)->own = job.box = own;
    hc_conv_plan *plan = plan_for(problem, job.pass, kernels, &l->pool, pick(l, 1, 5));
    hc_box reach = hc_conv_reach(&problem, job.pass, hc_conv_traits_of(plan, job.pass)->grain, own);
    if (job.pass == HC_FORWARD) {
        job.x = view_of(l, &l->x, reach);
    } else {
        job.y = view_of(l, &l->y, reach);
        job.argmax = view_of(l, &l->argmax, reach);
    }
    int64_t finished = 0;
    job.epilogue = count_finished;
    job.epilogue_context = &finished;
    hc_conv_run(plan, &job);
    assert_int_equal(finished, hc_shape_size(own.shape));
}

// The result starts as the layer's own random values of that side.
static hc_conv_job run_in_parts(const hc_kernels *kernels, layer *l, hc_pass pass, bool is_cut) {
    hc_conv_job job = l->job;
    job.pass = pass;
    job.x = view_of(l, &l->x, l->x.box);
    job.y = view_of(l, &l->y, l->y.box);
    job.argmax = view_of(l, &l->argmax, l->argmax.box);
    hc_box whole = pass == HC_FORWARD ? l->problem.output.own : l->problem.input.own;
    hc_shape cut = {.nb = is_cut ? pick(l, 0, whole.shape.nb) : 0};
    for (int a = 0; is_cut && a < HC_AXES; a++)
        cut.extent[a] = pick(l, 0, whole.shape.extent[a]);
    for (int i = 0; i < 2 << HC_AXES; i++)
        if (hc_shape_size(part_of(whole, cut, i).shape) > 0)
            run_as_rank(kernels, l, job, part_of(whole, cut, i));
    return job;
}

static void assert_same_bytes(const hc_operand *a, const hc_operand *b) {
    assert_memory_equal(a->values.origin, b->values.origin,
                        (size_t)hc_shape_size(a->box.shape) * sizeof(float));
}

static void check_forward(const hc_kernels *kernels, layer *l) {
    hc_conv_job whole = run_in_parts(kernels, l, HC_FORWARD, false);
    hc_conv_job parts = run_in_parts(kernels, l, HC_FORWARD, true);
    assert_same_bytes(&whole.y, &parts.y);
    assert_same_bytes(&whole.argmax, &parts.argmax);
    hc_box box = l->y.box;
    for (int64_t i = 0; i < hc_shape_size(box.shape); i++) {
        int f = (int)(i % box.shape.nf), b = element_of(box, i / box.shape.nf);
        hc_point at = pixel_of(box, i / box.shape.nf);
        double before = l->y.values.origin[i], found = whole.y.values.origin[i], top = -INFINITY;
        if (!hc_box_contains(l->problem.output.own, at)) {
            assert_true(found == before);
            continue;
        }
        for (int place = 0; place < hc_pool_places(&l->problem); place++)
            top = fmax(top, convolve_naively(l, b, at, place, f));
        assert_close(l, found, l->job.scale * top + (l->job.overwrites ? 0 : before),
                     patch_size(l));
        if (hc_pool_places(&l->problem) > 1)
            assert_close(l, convolve_naively(l, b, at, place_at(&whole.argmax, b, at, f), f), top,
                         patch_size(l));
    }
}

static void check_backward_data(const hc_kernels *kernels, layer *l) {
    if (hc_pool_places(&l->problem) > 1)
        l->job.bias = NULL;
    hc_conv_job whole = run_in_parts(kernels, l, HC_BACKWARD_DATA, false);
    hc_conv_job parts = run_in_parts(kernels, l, HC_BACKWARD_DATA, true);
    assert_same_bytes(&whole.x, &parts.x);
    hc_box box = l->x.box;
    double *sums = room_for(l, hc_shape_size(box.shape), sizeof *sums);
    backpropagate_naively(l, l->y.box, NULL, sums);
    for (int64_t i = 0; i < hc_shape_size(box.shape); i++) {
        double expected = l->x.values.origin[i];
        if (hc_box_contains(l->problem.input.own, pixel_of(box, i / box.shape.nf)))
            expected = (l->job.overwrites ? 0 : expected) + sums[i] +
                       (l->job.bias ? l->job.scale * l->job.bias[i % box.shape.nf] : 0);
        assert_close(l, whole.x.values.origin[i], expected,
                     hc_shape_size(l->weights.shape) / box.shape.nf);
    }
}

static float *dirty_sums(layer *l) {
    float *sums = room_for(l, hc_shape_size(l->weights.shape), sizeof *sums);
    hc_fill(sums, hc_shape_size(l->weights.shape), NAN);
    return sums;
}

// A rank that shares the block with another computes some filters of its term, from views.
static void check_shared_term(const hc_kernels *kernels, layer *l, hc_term whole) {
    hc_conv_plan *plan =
        plan_for(l->problem, HC_BACKWARD_WEIGHTS, kernels, &l->pool, pick(l, 1, 5));
    const hc_conv_traits *traits = hc_conv_traits_of(plan, HC_BACKWARD_WEIGHTS);
    int multiple = traits->filter_multiple, filters = whole.filters.end;
    hc_term term = {whole.block, {pick(l, 0, (filters - 1) / multiple) * multiple}, dirty_sums(l)};
    term.filters.end = hc_min(filters, term.filters.first + multiple * pick(l, 1, filters));
    hc_box reach = hc_conv_reach(&l->problem, HC_BACKWARD_WEIGHTS, traits->grain, term.block);
    hc_conv_job job = {HC_BACKWARD_WEIGHTS, .scale = l->job.scale, .terms = &term, .term_count = 1};
    job.x = view_of(l, &l->x, reach);
    job.y = view_of(l, &l->y, term.block);
    job.argmax = view_of(l, &l->argmax, term.block);
    hc_conv_run(plan, &job);
    int64_t count = (term.filters.end - term.filters.first) * patch_size(l);
    assert_memory_equal(term.sums, whole.sums + term.filters.first * patch_size(l),
                        (size_t)count * sizeof(float));
    assert_true(count == hc_shape_size(l->weights.shape) || isnan(term.sums[count]));
}

static void check_backward_weights(const hc_kernels *kernels, layer *l) {
    hc_conv_problem *p = &l->problem;
    hc_point grain = hc_conv_choose(p, kernels, HC_BACKWARD_WEIGHTS).grain;
    hc_shape whole = p->output.whole;
    p->block = (hc_shape){pick(l, 1, whole.nb), .nf = 1};
    for (int a = 0; a < HC_AXES; a++) {
        int grains = hc_ceil_div(whole.extent[a], grain.at[a]);
        grains = p->block.nb > 1 ? grains : pick(l, (grains + 1) / 2, grains);
        p->block.extent[a] = hc_min(whole.extent[a], grains * grain.at[a]);
    }
    hc_term terms[MOST_TERMS];
    hc_conv_job job = {HC_BACKWARD_WEIGHTS, .scale = l->job.scale, .terms = terms, .x = l->x,
                       .y = l->y,           .argmax = l->argmax};
    for (int i = 0; i < MOST_TERMS; i++) {
        hc_box block = part_of(p->output.own, p->block, i);
        if (hc_shape_size(block.shape) > 0)
            terms[job.term_count++] = (hc_term){block, {0, whole.nf}, dirty_sums(l)};
    }
    hc_conv_run(plan_for(*p, job.pass, kernels, &l->pool, 1), &job);
    for (const hc_term *term = terms; term < terms + job.term_count; term++) {
        double *sums = room_for(l, hc_shape_size(l->weights.shape), sizeof *sums);
        backpropagate_naively(l, term->block, sums, NULL);
        for (int64_t i = 0; i < hc_shape_size(l->weights.shape); i++)
            assert_close(l, term->sums[i], sums[i],
                         hc_shape_size(term->block.shape) / whole.nf * hc_pool_places(p));
    }
    check_shared_term(kernels, l, terms[pick(l, 0, job.term_count - 1)]);
}

static void check_methods(const hc_kernels *kernels, hc_pass pass,
                          void (*check)(const hc_kernels *, layer *)) {
    for (uint32_t seed = 0; seed < trials(TRIALS); seed++) {
        layer l;
        make_layer(&l, seed);
        int checked = 0;
        for (int i = 0; i < HC_COUNT(methods); i++) {
            l.problem.method = methods[i];
            if (hc_conv_choose(&l.problem, kernels, pass).method != methods[i])
                continue;
            check(kernels, &l);
            checked++;
        }
        assert_true(checked > 0);
        hc_pool_free(&l.pool);
    }
}

static void forward_matches_naive_loops_however_it_is_cut(void **state) {
    check_methods(*state, HC_FORWARD, check_forward);
}

static void backward_data_matches_naive_loops_however_it_is_cut(void **state) {
    check_methods(*state, HC_BACKWARD_DATA, check_backward_data);
}

static void backward_weights_matches_naive_loops_however_it_is_shared(void **state) {
    check_methods(*state, HC_BACKWARD_WEIGHTS, check_backward_weights);
}

static void check_nan_shows(const hc_kernels *kernels, layer *l) {
    const hc_conv_problem *p = &l->problem;
    hc_point at = pixel_of(p->output.own, pick(l, 0, 999));
    float *input = inputs_of(l, 0, at, pick(l, 0, hc_pool_places(p) - 1), 0), before = *input;
    *input = NAN;
    hc_conv_job job = run_in_parts(kernels, l, HC_FORWARD, false);
    assert_true(isnan(*hc_operand_at(&job.y, 0, at)));
    *input = before;
}

static void no_maximum_hides_a_nan(void **state) {
    for (uint32_t seed = 2; seed < trials(TRIALS); seed += 4) {
        layer l;
        make_layer(&l, seed);
        for (int i = 0; i < HC_COUNT(methods); i++) {
            l.problem.method = methods[i];
            if (hc_conv_choose(&l.problem, *state, HC_FORWARD).method == methods[i])
                check_nan_shows(*state, &l);
        }
        hc_pool_free(&l.pool);
    }
}

static const hc_conv_method *choice(const hc_kernels *kernels, hc_point pool, hc_pass pass) {
    hc_axis axis = {1, 1, 3, 1};
    hc_shape input = {1, .extent = {32, 32, 32}, 64};
    hc_shape output = {1, .extent = {32 / pool.z, 32 / pool.y, 32 / pool.x}, 128};
    hc_conv_problem problem = {HC_CONV_LAYER,
                               {{axis, axis, axis}, 128, 64},
                               whole_side(input),
                               whole_side(output),
                               HC_ONES,
                               pool,
                               .allows_rounding = true};
    return hc_conv_choose(&problem, kernels, pass).method;
}

static void a_gradient_is_sparse_only_behind_a_pool_that_repays_it(void **state) {
    hc_point cube = {.at = {2, 2, 2}}, pair = {.at = {1, 1, 2}};
    assert_true(choice(*state, cube, HC_BACKWARD_DATA) == &hc_argmax_scatter_method);
    assert_true(choice(*state, cube, HC_BACKWARD_WEIGHTS) == &hc_argmax_correlate_method);
    assert_true(choice(*state, pair, HC_BACKWARD_DATA) == &hc_pooled_method);
    assert_true(choice(*state, pair, HC_BACKWARD_WEIGHTS) == &hc_pooled_method);
}

int main(void) {
    struct CMUnitTest tests[] = {
        cmocka_unit_test(forward_matches_naive_loops_however_it_is_cut),
        cmocka_unit_test(backward_data_matches_naive_loops_however_it_is_cut),
        cmocka_unit_test(backward_weights_matches_naive_loops_however_it_is_shared),
        cmocka_unit_test(no_maximum_hides_a_nan),
        cmocka_unit_test(a_gradient_is_sparse_only_behind_a_pool_that_repays_it),
    };
    return run_for_each_table(tests, HC_COUNT(tests));
}
