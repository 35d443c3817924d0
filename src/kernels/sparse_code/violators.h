// Finds the neurons that should join the working set. Each lane keeps the largest correlation that
// it sees, which is nearly as good a choice as the largest of all, and needs no sorting.
#ifndef HC_KERNELS_SPARSE_CODE_VIOLATORS_H
#define HC_KERNELS_SPARSE_CODE_VIOLATORS_H

#include "kernels/simd/vector.h"

KERNEL_INLINE vec strengths(const float *correlations, int lanes, const bool is_signed) {
    vec values = vec_load_some(correlations, lanes);
    if (!is_signed)
        return values;
    return vec_max(values, -values);
}

KERNEL_INLINE int list_group(int first, int count, const float *group, float lambda,
                             hc_violator *found, const bool is_signed) {
    vec best = vec_all(lambda), start = vec_all(0), starts = start;
    FOR_EACH_VECTOR(count, best = vec_max(best, strengths(group + at, lanes, is_signed)));
    uint32_t violating = vec_nonzero_bits(vec_select_below(vec_all(lambda), best, best, start));
    if (violating == 0)
        return 0;
    FOR_EACH_VECTOR(count, {
        starts = vec_select_below(strengths(group + at, lanes, is_signed), best, starts, start);
        start += vec_all(LANES);
    });
    float best_of[LANES], start_of[LANES];
    vec_store(best_of, best);
    vec_store(start_of, starts);
    int listed = 0;
    for (; violating; violating &= violating - 1) {
        int lane = __builtin_ctz(violating);
        found[listed++] = (hc_violator){first + (int)start_of[lane] + lane, best_of[lane]};
    }
    return listed;
}

static int find_violators(int features, const float *correlations, const hc_descent_rule *rule,
                          hc_violator *found) {
    int listed = 0;
    for (int first = 0; first < features; first += HC_VIOLATOR_GROUP) {
        int count = hc_min(HC_VIOLATOR_GROUP, features - first);
        const float *group = correlations + first;
        listed += rule->is_signed
                      ? list_group(first, count, group, rule->lambda, found + listed, true)
                      : list_group(first, count, group, rule->lambda, found + listed, false);
    }
    return listed;
}

#endif
