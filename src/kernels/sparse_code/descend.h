// Coordinate descent at one position. One pass over the residual both subtracts an atom from it and
// takes its product with the next, so each atom comes from beyond the first cache only once.
#ifndef HC_KERNELS_SPARSE_CODE_DESCEND_H
#define HC_KERNELS_SPARSE_CODE_DESCEND_H

#include "kernels/sparse_code/gram.h"

// To subtract 0 times an atom this short costs less than a mispredicted branch around it.
enum { SHORT_ATOM = 4 * ATOM_STRIDE };
// A coordinate at 0 stays in the working set while its correlation is above this share of lambda.
static const float NEARLY_ACTIVE = 0.9F;

KERNEL_INLINE int sweep(const hc_code_position *position, packed_footprint packed,
                        const hc_descent_rule *rule, float relaxation, hc_coordinate *set,
                        int count, const bool is_weighted) {
    const float lambda = rule->lambda, lowest = rule->is_signed ? -lambda : -INFINITY;
    const float *atom = position->atoms + set[0].feature * packed.size;
    float correlation = pass_over(packed, 0, NULL, atom, is_weighted, false, true);
    int kept = 0;
    for (int i = 0; i < count; i++) {
        hc_coordinate c = set[i];
        if (c.step == 0)
            c.step = step_for(weighted_square(packed, atom, is_weighted));
        float step = relaxation * c.step, before = c.value;
        c.value = shrink(before + step * correlation, step * lowest, step * lambda);
        set[kept] = c;
        kept += (c.value != 0) | (correlation > NEARLY_ACTIVE * lambda) |
                (correlation < NEARLY_ACTIVE * lowest);
        float change = c.value - before;
        bool has_changed = packed.size <= SHORT_ATOM || change != 0;
        if (i == count - 1) {
            if (has_changed)
                pass_over(packed, change, atom, NULL, is_weighted, true, false);
            break;
        }
        const float *next = position->atoms + set[i + 1].feature * packed.size;
        correlation = has_changed ? pass_over(packed, change, atom, next, is_weighted, true, true)
                                  : pass_over(packed, 0, NULL, next, is_weighted, false, true);
        atom = next;
    }
    return kept;
}

static int descend_coordinates(const hc_code_position *position, const hc_descent_rule *rule,
                               hc_coordinate *set, int count) {
    packed_footprint packed = pack_footprint(position);
    bool uses_gram = position->gram.values && count <= MOST_IN_GRAM;
    if (uses_gram)
        descend_by_gram(position, packed, rule, set, count);
    for (int i = 0; !uses_gram && i < rule->sweeps && count > 0; i++)
        count = position->is_weighted
                    ? sweep(position, packed, rule, rule->relaxations[i], set, count, true)
                    : sweep(position, packed, rule, rule->relaxations[i], set, count, false);
    move_footprints(position, packed.residual, STORE_RESIDUAL);
    return count;
}

static void subtract_coordinates(const hc_code_position *position, const hc_coordinate *set,
                                 int count) {
    packed_footprint packed = pack_footprint(position);
    for (int i = 0; i < count; i++)
        pass_over(packed, set[i].value, position->atoms + set[i].feature * packed.size, NULL,
                  position->is_weighted, true, false);
    move_footprints(position, packed.residual, STORE_RESIDUAL);
}

#endif
