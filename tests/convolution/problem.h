// A random dictionary, as a connection from its code (`pre`) to a picture (`post`), and what naive
// loops over its synapses give for it.
#ifndef HC_TESTS_CONVOLUTION_PROBLEM_H
#define HC_TESTS_CONVOLUTION_PROBLEM_H

#include "tests/support/unit.h"

#include <float.h>

// The values of one batch element, halo included.
typedef struct {
    hc_shape shape;
    hc_point halo;
    int64_t count;
    float *values;
} volume;

typedef struct {
    uint32_t seed;
    hc_taus random;
    hc_geometry geometry;
    volume pre, post;
    int64_t weight_count;
    float *weights;
} problem;

static inline int64_t index_in(const volume *layer, hc_point at) {
    int64_t index = 0;
    for (int a = 0; a < HC_AXES; a++)
        index =
            index * (layer->shape.extent[a] + 2 * layer->halo.at[a]) + layer->halo.at[a] + at.at[a];
    return index * layer->shape.nf;
}

// `values` are the layer's, or a copy of them.
static inline hc_tensor tensor_of(const volume *layer, float *values) {
    int64_t origin = index_in(layer, (hc_point){.z = 0});
    return (hc_tensor){layer->shape,
                       layer->halo,
                       layer->count,
                       index_in(layer, (hc_point){.z = 1}) - origin,
                       index_in(layer, (hc_point){.y = 1}) - origin,
                       values + origin};
}

static inline volume random_volume(hc_taus *random, hc_shape shape, hc_point halo, float density) {
    int64_t count = hc_element_size(hc_shape_with_halo(shape, halo));
    return (volume){shape, halo, count, random_values(random, count, density)};
}

static inline hc_axis random_axis(hc_taus *random, int largest_step, int reach) {
    int step = 1 << random_int(random, 0, largest_step / 2);
    if (step == 1)
        return hc_centred_axis(1, 1, 2 * random_int(random, 0, reach) + 1);
    if (random_int(random, 0, 1))
        return hc_centred_axis(step, 1, random_int(random, 1, reach + 1));
    return hc_centred_axis(1, step, step * random_int(random, 1, reach + 1));
}

// Around the widths of vectors, panels, bit masks and the list of non-zero features.
static inline int random_features(hc_taus *random, bool many) {
    static const int few[] = {1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17};
    static const int more[] = {24, 31, 33, 48, 63, 64, 65, 97, 128, 256, 257, 300, 515};
    return many ? more[random_int(random, 0, HC_COUNT(more) - 1)]
                : few[random_int(random, 0, HC_COUNT(few) - 1)];
}

static inline double naive_cost(const hc_geometry *geometry, hc_shape pre) {
    return (double)hc_element_size(hc_shape_with_halo(pre, hc_geometry_halo(geometry))) *
           (double)hc_element_size(hc_patch_shape(geometry));
}

static inline void draw_shapes(problem *p, hc_shape *pre, hc_shape *post) {
    static const int widest[HC_AXES] = {3, 10, 53};
    bool is_flat = p->seed % 2 == 0;
    pre->nf = p->geometry.filters = random_features(&p->random, p->seed % 3 == 1);
    post->nf = p->geometry.channels = random_features(&p->random, p->seed % 5 == 1);
    for (int a = 0; a < HC_AXES; a++) {
        bool is_thin = is_flat && a == HC_Z;
        hc_axis axis = is_thin     ? hc_centred_axis(1, 1, 1)
                       : a == HC_Z ? random_axis(&p->random, 2, 1)
                                   : random_axis(&p->random, 4, 3);
        int cells = is_thin ? 1 : random_int(&p->random, 1, widest[a]);
        p->geometry.axis[a] = axis;
        pre->extent[a] = cells * axis.shrink;
        post->extent[a] = cells * axis.stretch;
    }
}

static inline problem random_problem(uint32_t seed) {
    static const float densities[] = {1, 0.3F, 0.02F};
    const double most_products = 2e6;
    problem p = {.seed = seed, .random = hc_taus_seeded(seed)};
    hc_shape pre = {.nb = 1}, post = {.nb = 1};
    do
        draw_shapes(&p, &pre, &post);
    while (naive_cost(&p.geometry, pre) > most_products);
    float density = densities[random_int(&p.random, 0, HC_COUNT(densities) - 1)];
    p.pre = random_volume(&p.random, pre, hc_geometry_halo(&p.geometry), density);
    p.post = random_volume(&p.random, post, (hc_point){.z = 0}, 1);
    p.weight_count =
        hc_element_size(hc_cell_shape(&p.geometry)) * hc_element_size(hc_patch_shape(&p.geometry));
    p.weights = random_values(&p.random, p.weight_count, 1);
    return p;
}

static inline void free_problem(problem *p) {
    free(p->pre.values);
    free(p->post.values);
    free(p->weights);
}

// A sum in double, with what is needed to bound the rounding of the same sum in float.
typedef struct {
    double value, magnitude;
    int terms;
} exact_sum;

static inline void add_term(exact_sum *sum, double term) {
    *sum = (exact_sum){sum->value + term, sum->magnitude + fabs(term), sum->terms + (term != 0)};
}

static inline exact_sum *start_sums(const float *values, int64_t count) {
    exact_sum *sums = zeroed(count, sizeof *sums);
    for (int64_t i = 0; i < count; i++)
        add_term(&sums[i], values[i]);
    return sums;
}

static inline void assert_sums(const problem *p, const float *found, const exact_sum *sums,
                               int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        double slack = (2 + sqrt(sums[i].terms)) * FLT_EPSILON * sums[i].magnitude;
        if (!(fabs(found[i] - sums[i].value) <= slack))
            fail_msg("seed %u: value %lld is %.9g, not %.9g", p->seed, (long long)i, found[i],
                     sums[i].value);
    }
    for (int i = 0; i < HC_TENSOR_SLACK; i++)
        assert_true(isnan(found[count + i]));
}

typedef enum { DELIVER, CORRELATE, COUNT_PAIRS } naive_job;

static inline void join_pixels(const problem *p, naive_job job, double scale, hc_point pre,
                               hc_point post, int64_t weight, exact_sum *sums) {
    int64_t patch_size = hc_element_size(hc_patch_shape(&p->geometry));
    int64_t from = index_in(&p->pre, pre), to = index_in(&p->post, post);
    for (int f = 0; f < p->pre.shape.nf; f++, weight += patch_size) {
        double input = p->pre.values[from + f];
        if (job == COUNT_PAIRS)
            input = input != 0;
        for (int g = 0; g < p->post.shape.nf; g++) {
            if (job == DELIVER)
                add_term(&sums[to + g], scale * input * p->weights[weight + g]);
            else
                add_term(&sums[weight + g], input * p->post.values[to + g]);
        }
    }
}

// Finds the post neurons from the definition in geometry.h, not with its functions.
static inline void walk_patch(const problem *p, naive_job job, double scale, hc_point pre,
                              exact_sum *sums) {
    hc_shape patch = hc_patch_shape(&p->geometry);
    for (int64_t entry = 0; entry < hc_element_size(patch) / patch.nf; entry++) {
        hc_point post = hc_point_at(patch, entry);
        int64_t cell = 0;
        bool inside = true;
        for (int a = 0; a < HC_AXES; a++) {
            hc_axis axis = p->geometry.axis[a];
            post.at[a] += (int)floor((double)(axis.stretch * pre.at[a] - axis.pad) / axis.shrink);
            cell = cell * axis.shrink + (pre.at[a] % axis.shrink + axis.shrink) % axis.shrink;
            inside = inside && post.at[a] >= 0 && post.at[a] < p->post.shape.extent[a];
        }
        if (!inside)
            continue;
        for (int a = 0; a < HC_AXES; a++)
            assert_in_range(pre.at[a] + p->pre.halo.at[a], 0,
                            p->pre.shape.extent[a] + 2 * p->pre.halo.at[a] - 1);
        int64_t weight = cell * p->pre.shape.nf * hc_element_size(patch) + entry * patch.nf;
        join_pixels(p, job, scale, pre, post, weight, sums);
    }
}

// Looks one pixel beyond the halo, to find a halo that is too narrow.
static inline void walk_synapses(const problem *p, naive_job job, double scale, exact_sum *sums) {
    hc_point halo = {.z = p->pre.halo.z + 1, .y = p->pre.halo.y + 1, .x = p->pre.halo.x + 1};
    hc_shape all = hc_shape_with_halo(p->pre.shape, halo);
    for (int64_t pixel = 0; pixel < hc_element_size(all) / all.nf; pixel++) {
        hc_point pre = hc_point_at(all, pixel);
        for (int a = 0; a < HC_AXES; a++)
            pre.at[a] -= halo.at[a];
        walk_patch(p, job, scale, pre, sums);
    }
}

#endif
