// The kernels for weights that are not shared, against a loop over synapses.
#include "tests/support/unit.h"

enum { TRIALS = 150 };

typedef struct {
    hc_geometry geometry;
    hc_patch_row row;
    int64_t pre_size, weights_size, post_size;
    float *pre, *weights, *post;
} problem;

static hc_axis random_axis(hc_taus *random) {
    int ratio = 1 << random_int(random, 0, 2), cells = random_int(random, 1, 4);
    if (ratio == 1)
        return hc_centred_axis(1, 1, 2 * cells - 1);
    return random_int(random, 0, 1) ? hc_centred_axis(ratio, 1, cells)
                                    : hc_centred_axis(1, ratio, cells * ratio);
}

// The box of post columns cuts patches anywhere, also within a pixel.
static void pose(hc_taus *random, int trial, problem *p) {
    hc_axis axis = random_axis(random);
    int filters = trial % 10 == 0 ? 300 : random_int(random, 1, 20);
    int channels = random_int(random, 1, 40), rows = random_int(random, 1, 3);
    p->geometry = (hc_geometry){.axis[HC_X] = axis, .filters = filters, .channels = channels};
    hc_patch_row *row = &p->row;
    *row = (hc_patch_row){.geometry = &p->geometry,
                          .pixels = {-2, random_int(random, 1, 5)},
                          .features = {random_int(random, 0, filters - 1), filters},
                          .columns.first = random_int(random, 0, channels),
                          .rows = rows,
                          .elements = trial % 10 == 1 ? 70 : random_int(random, 1, 3),
                          .patch_stride_y = (int64_t)axis.patch * channels};
    row->columns.end = row->columns.first + random_int(random, 1, 6 * channels);
    row->patch_size = rows * row->patch_stride_y;
    row->pre_stride_b = (int64_t)(row->pixels.end - row->pixels.first) * filters;
    row->post_stride_y = row->columns.end - row->columns.first + 1;
    row->post_stride_b = rows * row->post_stride_y;
    p->pre_size = row->elements * row->pre_stride_b;
    p->weights_size = row->pre_stride_b * row->patch_size;
    p->post_size = row->elements * row->post_stride_b;
    p->pre = random_values(random, p->pre_size, trial % 3 ? 1 : 0.2F);
    p->weights = random_values(random, p->weights_size, 1);
    p->post = random_values(random, p->post_size, 1);
}

// Adds what spreading and imprinting at a rate of 0.5 should.
static void sum_synapses(const problem *p, double *post, double *weights) {
    const hc_patch_row *row = &p->row;
    int features = p->geometry.filters;
    for (int64_t w = 0; w < p->weights_size; w++) {
        int64_t neuron = w / row->patch_size, y = w % row->patch_size / row->patch_stride_y;
        int head = hc_head(p->geometry.axis[HC_X], row->pixels.first + (int)(neuron / features));
        int64_t column = (int64_t)head * p->geometry.channels + w % row->patch_stride_y;
        if (neuron % features < row->features.first || column < row->columns.first ||
            column >= row->columns.end)
            continue;
        for (int b = 0; b < row->elements; b++) {
            int64_t at =
                b * row->post_stride_b + y * row->post_stride_y + column - row->columns.first;
            double pre = p->pre[b * row->pre_stride_b + neuron];
            post[at] += pre * p->weights[w];
            weights[w] += 0.5 * pre * p->post[at];
        }
    }
}

static void assert_added(const float *found, const float *before, const double *change,
                         int64_t count) {
    for (int64_t i = 0; i < count; i++)
        assert_true(fabs(found[i] - (before[i] + change[i])) <= (change[i] == 0 ? 0 : 5e-5));
}

static void both_match_the_synapses(void **state) {
    const hc_kernels *kernels = *state;
    hc_taus random = hc_taus_seeded(17);
    for (int trial = 0; trial < TRIALS; trial++) {
        problem p;
        pose(&random, trial, &p);
        double *to_post = zeroed(p.post_size, sizeof(double));
        double *to_weights = zeroed(p.weights_size, sizeof(double));
        float *post = copy_values(p.post, p.post_size);
        float *weights = copy_values(p.weights, p.weights_size);
        sum_synapses(&p, to_post, to_weights);
        kernels->patches.spread(&p.row, p.pre, p.weights, post);
        kernels->patches.imprint(&p.row, 0.5F, p.pre, p.post, weights);
        assert_added(post, p.post, to_post, p.post_size);
        assert_added(weights, p.weights, to_weights, p.weights_size);
        void *blocks[] = {p.pre, p.weights, p.post, to_post, to_weights, post, weights};
        for (int i = 0; i < HC_COUNT(blocks); i++)
            free(blocks[i]);
    }
}

int main(void) {
    struct CMUnitTest tests[] = {cmocka_unit_test(both_match_the_synapses)};
    return run_for_each_table(tests, HC_COUNT(tests));
}
