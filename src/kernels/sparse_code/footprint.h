// The residual under the atoms of one position. It is copied to an aligned array, which stays in
// the first cache while the position's neurons are updated.
#ifndef HC_KERNELS_SPARSE_CODE_FOOTPRINT_H
#define HC_KERNELS_SPARSE_CODE_FOOTPRINT_H

#include "kernels/simd/vector.h"

#include <float.h>
#include <math.h>

enum { ATOM_STRIDE = HC_ATOM_VECTORS * LANES };

typedef float quad __attribute__((vector_size(4 * sizeof(float))));

// The last piece overlaps the one before, since masked stores are slow on some CPUs.
KERNEL_INLINE void copy_run(float *to, const float *from, int count) {
    if (count >= LANES) {
        for (int at = 0; at < count - LANES; at += LANES)
            vec_store(to + at, vec_load(from + at));
        vec_store(to + count - LANES, vec_load(from + count - LANES));
    } else if (count >= 4) {
        UNROLLED for (int at = 0; at < LANES - 4; at += 4) {
            if (at < count - 4)
                memcpy(to + at, from + at, sizeof(quad));
        }
        memcpy(to + count - 4, from + count - 4, sizeof(quad));
    } else {
        to[0] = from[0];
        to[count / 2] = from[count / 2];
        to[count - 1] = from[count - 1];
    }
}

typedef enum { LOAD_RESIDUAL, LOAD_WEIGHTS, STORE_RESIDUAL } footprint_move;

KERNEL_INLINE void move_footprints(const hc_code_position *position, float *packed,
                                   const footprint_move move) {
    for (int i = 0; i < position->inputs; i++) {
        const hc_footprint part = position->footprints[i];
        for (int z = 0; z < part.slices; z++) {
            int64_t at = z * part.stride_z;
            for (int y = 0; y < part.rows; y++, at += part.stride_y, packed += part.run) {
                if (move == STORE_RESIDUAL)
                    copy_run(part.residual + at, packed, part.run);
                else
                    copy_run(packed, (move == LOAD_WEIGHTS ? part.weights : part.residual) + at,
                             part.run);
            }
        }
    }
}

KERNEL_INLINE float sum_of_lanes(const vec sums[HC_ATOM_VECTORS]) {
    vec total = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    quad parts[LANES / 4];
    memcpy(parts, &total, sizeof total);
    UNROLLED for (int half = LANES / 8; half > 0; half /= 2) {
        UNROLLED for (int i = 0; i < half; i++) parts[i] += parts[i + half];
    }
    quad pairs = parts[0] + (quad){parts[0][2], parts[0][3], parts[0][2], parts[0][3]};
    return pairs[0] + pairs[1];
}

// The residual and its weights, packed like an atom.
typedef struct {
    float *residual;
    const float *weights;
    int64_t size;
} packed_footprint;

KERNEL_INLINE vec weigh(vec atom, const float *weights, const bool is_weighted) {
    if (!is_weighted)
        return atom;
    return atom * vec_load(weights);
}

// If it `subtracts`, takes change * atom from the residual. Then, if it `correlates`, returns the
// residual's product with `next`.
KERNEL_INLINE float pass_over(packed_footprint packed, float change, const float *atom,
                              const float *next, const bool is_weighted, const bool subtracts,
                              const bool correlates) {
    vec sums[HC_ATOM_VECTORS], scale = vec_all(-change);
    UNROLLED for (int v = 0; v < HC_ATOM_VECTORS; v++) sums[v] = vec_all(0);
    for (int64_t first = 0; first < packed.size; first += ATOM_STRIDE) {
        UNROLLED for (int v = 0; v < HC_ATOM_VECTORS; v++) {
            int64_t at = first + v * LANES;
            vec residual = vec_load(packed.residual + at);
            if (subtracts) {
                vec taken = vec_load(atom + at);
                residual = vec_fma(scale, weigh(taken, packed.weights + at, is_weighted), residual);
                vec_store(packed.residual + at, residual);
            }
            if (correlates)
                sums[v] = vec_fma(residual, vec_load(next + at), sums[v]);
        }
    }
    return correlates ? sum_of_lanes(sums) : 0;
}

KERNEL_INLINE float weighted_square(packed_footprint packed, const float *atom,
                                    const bool is_weighted) {
    vec sums[HC_ATOM_VECTORS];
    UNROLLED for (int v = 0; v < HC_ATOM_VECTORS; v++) sums[v] = vec_all(0);
    for (int64_t first = 0; first < packed.size; first += ATOM_STRIDE) {
        UNROLLED for (int v = 0; v < HC_ATOM_VECTORS; v++) {
            int64_t at = first + v * LANES;
            vec value = vec_load(atom + at);
            sums[v] = vec_fma(weigh(value, packed.weights + at, is_weighted), value, sums[v]);
        }
    }
    return sum_of_lanes(sums);
}

// An atom of zeros gets a huge step, which takes its neuron to 0.
KERNEL_INLINE float step_for(float square) {
    return 1 / (square + 2 * FLT_MIN);
}

// The soft threshold; `low` is -threshold for a signed code, and otherwise -infinity.
KERNEL_INLINE float shrink(float value, float low, float threshold) {
    float raised = value > low ? value : low;
    return value - (raised < threshold ? raised : threshold);
}

KERNEL_INLINE packed_footprint pack_footprint(const hc_code_position *position) {
    float *weights = position->scratch + position->atom_size;
    move_footprints(position, position->scratch, LOAD_RESIDUAL);
    if (position->is_weighted)
        move_footprints(position, weights, LOAD_WEIGHTS);
    return (packed_footprint){position->scratch, weights, position->atom_size};
}

#endif
