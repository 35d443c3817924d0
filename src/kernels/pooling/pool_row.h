// The sum or maximum of each feature over windows of any size.
//
// Each lane pools the window that starts at its own value, so a vector may span several pixels.
#ifndef HC_KERNELS_POOLING_POOL_ROW_H
#define HC_KERNELS_POOLING_POOL_ROW_H

#include "kernels/pooling/interface.h"
#include "kernels/simd/vector.h"

#include <math.h>

typedef int32_t vec_ints __attribute__((vector_size(sizeof(vec))));

// How many vectors are pooled side by side, to hide the latency of each.
enum { WINDOW_VECTORS = 4, WINDOW_STEP = WINDOW_VECTORS * LANES, WINDOW_BUFFER = 512 };

typedef struct {
    vec value;
    vec_ints place;
} window_lanes;

KERNEL_INLINE vec_ints ints_select(vec_ints mask, vec_ints chosen, vec_ints otherwise) {
    return (mask & chosen) | (~mask & otherwise);
}

KERNEL_INLINE void take_tap(const hc_window_rule rule, vec value, int place, window_lanes *pool) {
    if (rule == HC_WINDOW_SUM) {
        pool->value += value;
        return;
    }
    // NOLINTNEXTLINE(misc-redundant-expression): only a NaN differs from itself
    vec_ints wins = (value >= pool->value) | (value != value);
    if (rule == HC_WINDOW_MAX_OF_NONZERO)
        wins &= value != vec_all(0);
    pool->value = (vec)ints_select(wins, (vec_ints)value, (vec_ints)pool->value);
    pool->place = ints_select(wins, (vec_ints){0} + place, pool->place);
}

// Where results go: added to `sums` with a scale, or else stored in `values`.
typedef struct {
    float scale, *sums, *values;
    int32_t *places;
} window_target;

KERNEL_INLINE void put_lanes(const hc_window_rule rule, const bool has_places, window_lanes pool,
                             window_target to, int64_t at, int lanes) {
    if (rule == HC_WINDOW_MAX_OF_NONZERO)
        pool.value = (vec)((vec_ints)pool.value & (pool.place != HC_NO_PLACE));
    if (to.sums)
        vec_store_some(to.sums + at,
                       vec_load_some(to.sums + at, lanes) + vec_all(to.scale) * pool.value, lanes);
    else
        vec_store_some(to.values + at, pool.value, lanes);
    if (has_places)
        memcpy(to.places + at, &pool.place, (size_t)lanes * sizeof *to.places);
}

KERNEL_INLINE void pool_lanes(const hc_window_rule rule, const bool has_places, const int vectors,
                              const hc_window_row *row, const float *corner, window_target to,
                              int64_t at, int lanes) {
    window_lanes pools[WINDOW_VECTORS];
    UNROLLED for (int v = 0; v < vectors; v++) {
        pools[v] = (window_lanes){vec_all(rule == HC_WINDOW_SUM ? 0 : -INFINITY),
                                  (vec_ints){0} + HC_NO_PLACE};
    }
    for (int z = 0, place = 0; z < row->nz; z++) {
        for (int y = 0; y < row->ny; y++) {
            const float *tap = corner + at + z * row->stride_z + y * row->stride_y;
            for (int x = 0; x < row->x.patch; x++, place++, tap += row->features) {
                UNROLLED for (int64_t v = 0; v < vectors; v++) {
                    take_tap(rule, vec_load(tap + v * LANES), place, &pools[v]);
                }
            }
        }
    }
    UNROLLED for (int64_t v = 0; v < vectors; v++) {
        put_lanes(rule, has_places, pools[v], to, at + v * LANES, lanes);
    }
}

// Pools the windows that start at `count` consecutive values.
KERNEL_INLINE void pool_run(const hc_window_rule rule, const bool has_places,
                            const hc_window_row *row, const float *corner, int64_t count,
                            window_target to) {
    int64_t at = 0;
    for (; at + WINDOW_STEP <= count; at += WINDOW_STEP)
        pool_lanes(rule, has_places, WINDOW_VECTORS, row, corner, to, at, LANES);
    for (; at + LANES <= count; at += LANES)
        pool_lanes(rule, has_places, 1, row, corner, to, at, LANES);
    if (at < count)
        pool_lanes(rule, has_places, 1, row, corner, to, at, (int)(count - at));
}

// Takes the outputs `pixels` from results for every start from head(pixels.first) on.
KERNEL_INLINE void pick_pixels(const int features, hc_axis axis, hc_span pixels, window_target from,
                               window_target to) {
    int cell = hc_cell(axis, pixels.first - axis.pad), source = 0;
    for (int64_t x = pixels.first; x < pixels.end; x++) {
        for (int f = 0; f < features; f++)
            to.sums[x * features + f] += to.scale * from.values[source + f];
        for (int f = 0; to.places && f < features; f++)
            to.places[x * features + f] = from.places[source + f];
        if (++cell == axis.shrink) {
            cell = 0;
            source += axis.stretch * features;
        }
    }
}

// With few features it is cheaper to pool at every input pixel, and keep those that are wanted.
KERNEL_INLINE void pool_narrow(const hc_window_rule rule, const bool has_places,
                               const hc_window_row *row, window_target to) {
    float values[WINDOW_BUFFER];
    int32_t places[WINDOW_BUFFER];
    window_target buffer = {.values = values, .places = places};
    int features = row->features, step = WINDOW_BUFFER / (row->x.stretch * features);
    for (int first = 0; first < row->count; first += step) {
        hc_span pixels = {first, hc_min(row->count, first + step)};
        int64_t head = hc_head(row->x, first), last = hc_head(row->x, pixels.end - 1);
        pool_run(rule, has_places, row, row->input + head * features, (last - head + 1) * features,
                 buffer);
        if (features == 1)
            pick_pixels(1, row->x, pixels, buffer, to);
        else if (features == 3)
            pick_pixels(3, row->x, pixels, buffer, to);
        else
            pick_pixels(features, row->x, pixels, buffer, to);
    }
}

KERNEL_INLINE void pool_by_rule(const hc_window_rule rule, const bool has_places, hc_window_row row,
                                float scale, float *out, int32_t *places) {
    int64_t features = row.features;
    bool is_one_run = row.x.stretch == 1 && row.x.shrink == 1;
    if (!is_one_run && 2 * features <= LANES && row.x.stretch * features <= LANES) {
        pool_narrow(rule, has_places, &row,
                    (window_target){scale, out, .places = has_places ? places : NULL});
        return;
    }
    int64_t length = is_one_run ? row.count * features : features;
    for (int x = 0; x < (is_one_run ? 1 : row.count); x++)
        pool_run(rule, has_places, &row, row.input + hc_head(row.x, x) * features, length,
                 (window_target){scale, out + x * features,
                                 .places = has_places ? places + x * features : NULL});
}

static void pool_row(const hc_window_row *row, float scale, float *out, int32_t *places) {
    if (row->rule == HC_WINDOW_SUM)
        pool_by_rule(HC_WINDOW_SUM, false, *row, scale, out, NULL);
    else if (row->rule == HC_WINDOW_MAX && places)
        pool_by_rule(HC_WINDOW_MAX, true, *row, scale, out, places);
    else if (row->rule == HC_WINDOW_MAX)
        pool_by_rule(HC_WINDOW_MAX, false, *row, scale, out, NULL);
    else if (places)
        pool_by_rule(HC_WINDOW_MAX_OF_NONZERO, true, *row, scale, out, places);
    else
        pool_by_rule(HC_WINDOW_MAX_OF_NONZERO, false, *row, scale, out, NULL);
}

#endif
