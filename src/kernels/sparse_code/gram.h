// Coordinate descent with the Gram matrix, which holds the products of all pairs of atoms.
#ifndef HC_KERNELS_SPARSE_CODE_GRAM_H
#define HC_KERNELS_SPARSE_CODE_GRAM_H

#include "kernels/sparse_code/footprint.h"

// With the products of the set's atoms at hand, an update changes their correlations directly, and
// the residual is needed only before the first sweep and after the last.
enum { MOST_IN_GRAM = 64 };

typedef struct {
    float products[MOST_IN_GRAM][MOST_IN_GRAM];
    float correlations[MOST_IN_GRAM + 1], values[MOST_IN_GRAM], steps[MOST_IN_GRAM];
} gram_problem;

// Each update waits for the one before, so the next correlation takes a short cut past the vectors.
KERNEL_INLINE void sweep_gram(gram_problem *p, const hc_descent_rule *rule, float relaxation,
                              int count) {
    const float lambda = rule->lambda, lowest = rule->is_signed ? -lambda : -INFINITY;
    float correlation = p->correlations[0];
    for (int i = 0; i < count; i++) {
        float step = relaxation * p->steps[i], before = p->values[i];
        p->values[i] = shrink(before + step * correlation, step * lowest, step * lambda);
        float change = p->values[i] - before;
        correlation = p->correlations[i + 1] - change * p->products[i][hc_min(i + 1, count - 1)];
        for (int at = 0; at < count; at += LANES)
            vec_add_scaled(vec_all(-change), vec_load(p->products[i] + at), p->correlations + at,
                           LANES);
    }
}

static void descend_by_gram(const hc_code_position *position, packed_footprint packed,
                            const hc_descent_rule *rule, hc_coordinate *set, int count) {
    gram_problem p __attribute__((aligned(sizeof(vec))));
    int last_vector = (count - 1) / LANES * LANES;
    vec_store(p.correlations + last_vector, vec_all(0));
    p.correlations[count] = 0;
    for (int i = 0; i < count; i++) {
        const float *row = position->gram.values + set[i].feature * position->gram.stride;
        const float *atom = position->atoms + set[i].feature * packed.size;
        vec_store(p.products[i] + last_vector, vec_all(0));
        for (int j = 0; j < count; j++)
            p.products[i][j] = row[set[j].feature];
        p.correlations[i] = pass_over(packed, 0, NULL, atom, false, false, true);
        p.values[i] = set[i].value;
        p.steps[i] = step_for(p.products[i][i]);
    }
    for (int i = 0; i < rule->sweeps; i++)
        sweep_gram(&p, rule, rule->relaxations[i], count);
    for (int i = 0; i < count; i++) {
        const float *atom = position->atoms + set[i].feature * packed.size;
        pass_over(packed, p.values[i] - set[i].value, atom, NULL, false, true, false);
        set[i].value = p.values[i];
    }
}

KERNEL_INLINE void subtract_columns(hc_matrix gram, const hc_coordinate *set, int count,
                                    float *correlations, const int vectors, int lanes) {
    vec sums[SCATTER_VECTORS];
    UNROLLED for (int v = 0; v < vectors; v++) sums[v] =
        vec_load_some(correlations + v * LANES, lanes);
    for (int i = 0; i < count; i++) {
        const float *row = gram.values + set[i].feature * gram.stride;
        UNROLLED for (int v = 0; v < vectors; v++) {
            sums[v] = vec_fma(vec_all(-set[i].value), vec_load(row + v * LANES), sums[v]);
        }
    }
    UNROLLED for (int v = 0; v < vectors; v++)
        vec_store_some(correlations + v * LANES, sums[v], lanes);
}

static void subtract_gram_rows(int features, hc_matrix gram, const hc_coordinate *set, int count,
                               float *correlations) {
    enum { VECTORS = 8, WIDTH = VECTORS * LANES };
    for (; features >= WIDTH; features -= WIDTH, gram.values += WIDTH, correlations += WIDTH)
        subtract_columns(gram, set, count, correlations, VECTORS, LANES);
    FOR_EACH_VECTOR(features, subtract_columns((hc_matrix){gram.values + at, gram.stride}, set,
                                               count, correlations + at, 1, lanes));
}

#endif
