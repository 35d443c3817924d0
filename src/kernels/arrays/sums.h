// Adds the terms of arrays to the sums of base/sum.h, with the bytes that hc_sum_add would give.
//
// The values are taken as a table whose width is a multiple of both the vector and the features.
// A vector walks down a column of it, so each lane stays with one sum.
#ifndef HC_KERNELS_ARRAYS_SUMS_H
#define HC_KERNELS_ARRAYS_SUMS_H

#include "kernels/arrays/arrays.h"

// A band of rows stays in the nearest cache while its columns are walked. A lane's 64 bits have
// room for the units of 2^13 terms.
enum { BAND_VALUES = 4096, LEAST_BAND_ROWS = 32 };

typedef uint64_t wide_units __attribute__((vector_size(sizeof(wide))));

typedef struct {
    const float *x, *y;
    int64_t rows, stride;
    const float *ahead; // the part of the next band that is fetched meanwhile
    hc_sum *sums[WIDE_LANES];
} sum_column;

KERNEL_INLINE wide terms_at(const sum_column *column, int64_t at, const hc_terms kind) {
    wide x = wide_load(column->x + at);
    if (kind == HC_VALUES)
        return x;
    if (kind == HC_MAGNITUDES)
        return (wide)((wide_bits)x & INT64_MAX);
    return kind == HC_SQUARES ? x * x : x * wide_load(column->y + at);
}

// Adds nothing, and returns false, if a term does not fit its sum's bins.
KERNEL_INLINE bool try_column(const sum_column *column, const hc_terms kind) {
    wide high = {0}, low = {0};
    UNROLLED for (int lane = 0; lane < WIDE_LANES; lane++) {
        high[lane] = hc_bin_rounder(column->sums[lane]->top);
        low[lane] = hc_bin_rounder(column->sums[lane]->top - 1);
    }
    const wide both = high + low;
    const wide_units lowest = (wide_units)high - HC_BIN_REACH;
    wide_units highs = {0}, lows = {0}, seen = {0};
    for (int64_t row = 0, at = 0; row < column->rows; row++, at += column->stride) {
        __builtin_prefetch(column->ahead + row * WIDE_LANES);
        if (kind == HC_PRODUCTS)
            __builtin_prefetch(column->y + (column->ahead - column->x) + row * WIDE_LANES);
        wide terms = terms_at(column, at, kind), rounded = terms + high;
        wide_units units = (wide_units)rounded - lowest;
        seen |= units;
        highs += units;
        lows += (wide_units)(terms - (rounded - both));
    }
    uint64_t any = 0;
    UNROLLED for (int lane = 0; lane < WIDE_LANES; lane++) any |= seen[lane];
    if (any >= 2 * HC_BIN_REACH)
        return false;
    highs -= (uint64_t)column->rows * HC_BIN_REACH;
    lows -= (uint64_t)column->rows * (wide_units)low;
    UNROLLED for (int lane = 0; lane < WIDE_LANES; lane++) {
        column->sums[lane]->high += (int64_t)highs[lane];
        column->sums[lane]->low += (int64_t)lows[lane];
    }
    return true;
}

KERNEL_INLINE wide wide_select(wide_bits mask, wide chosen, wide otherwise) {
    return (wide)((mask & (wide_bits)chosen) | (~mask & (wide_bits)otherwise));
}

KERNEL_INLINE void make_room_for_column(const sum_column *column, const hc_terms kind) {
    wide least = {0}, greatest = {0};
    for (int64_t row = 0; row < column->rows; row++) {
        wide terms = terms_at(column, row * column->stride, kind);
        least = wide_select((wide_bits)(terms < least), terms, least);
        greatest = wide_select((wide_bits)(terms > greatest), terms, greatest);
    }
    for (int lane = 0; lane < WIDE_LANES; lane++) {
        hc_sum_make_room(column->sums[lane], least[lane]);
        hc_sum_make_room(column->sums[lane], greatest[lane]);
    }
}

KERNEL_INLINE void add_column(const sum_column *column, const hc_terms kind) {
    for (int attempt = 0; attempt < 2; attempt++) {
        if (try_column(column, kind))
            return;
        make_room_for_column(column, kind);
    }
    for (int64_t row = 0; row < column->rows; row++) // some term is not finite
        for (int lane = 0; lane < WIDE_LANES; lane++)
            hc_sum_add(column->sums[lane], terms_at(column, row * column->stride, kind)[lane]);
}

KERNEL_INLINE void add_kind_to_sums(const hc_terms kind, int64_t count, int features,
                                    const float *x, const float *y, hc_sum *sums) {
    int64_t width = features, done = 0;
    while (width % WIDE_LANES != 0)
        width *= 2;
    int64_t band = hc_max64(LEAST_BAND_ROWS, BAND_VALUES / width);
    for (int64_t rows, left = count / width; left > 0; left -= rows, done += rows * width) {
        rows = hc_min64(band, left);
        for (int64_t first = 0, feature = 0; first < width; first += WIDE_LANES) {
            sum_column column = {x + done + first, y + done + first, rows, width,
                                 x + done + rows * (width + first)};
            UNROLLED for (int lane = 0; lane < WIDE_LANES; lane++) {
                column.sums[lane] = sums + feature;
                feature = feature + 1 < features ? feature + 1 : 0;
            }
            add_column(&column, kind);
        }
    }
    for (int feature = 0; done < count; done++, feature = feature + 1 < features ? feature + 1 : 0)
        hc_sum_add(sums + feature, kind == HC_VALUES       ? x[done]
                                   : kind == HC_MAGNITUDES ? fabsf(x[done])
                                                           : (double)x[done] * y[done]);
}

static void add_to_sums(hc_terms kind, int64_t count, int features, const float *x, const float *y,
                        hc_sum *sums) {
    if (kind == HC_VALUES)
        add_kind_to_sums(HC_VALUES, count, features, x, x, sums);
    else if (kind == HC_MAGNITUDES)
        add_kind_to_sums(HC_MAGNITUDES, count, features, x, x, sums);
    else if (kind == HC_SQUARES)
        add_kind_to_sums(HC_SQUARES, count, features, x, x, sums);
    else
        add_kind_to_sums(HC_PRODUCTS, count, features, x, y, sums);
}

#endif
