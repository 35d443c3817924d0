#include "base/sum.h"

#include <math.h>

enum { HIGHEST_BIN = 38, ABOVE_ALL = 1, BELOW_ALL = 2 };

// A term that fits a bin has no units in those above it, so the bins hold what they would have held
// had they been this high from the start.
static void raise_to(hc_sum *sum, int top) {
    if (top <= sum->top)
        return;
    sum->low = top == sum->top + 1 ? sum->high : 0;
    sum->high = 0;
    sum->top = top;
}

static int64_t units_in(double rounded, double rounder) {
    return (int64_t)(hc_bits_of(rounded) - hc_bits_of(rounder));
}

static bool fits(double term, int bin) {
    double rounder = hc_bin_rounder(bin);
    return (uint64_t)units_in(term + rounder, rounder) + HC_BIN_REACH < 2 * HC_BIN_REACH;
}

bool hc_sum_make_room(hc_sum *sum, double term) {
    if (fits(term, sum->top))
        return true;
    int exponent = (int)(hc_bits_of(term) >> 52 & 0x7FF) - 1023;
    int top = hc_max(sum->top, (exponent - HC_LOWEST_BIN) / HC_BIN_BITS);
    while (top <= HIGHEST_BIN && !fits(term, top))
        top++;
    if (top <= HIGHEST_BIN)
        raise_to(sum, top);
    return top <= HIGHEST_BIN;
}

void hc_sum_add(hc_sum *sum, double term) {
    if (!fits(term, sum->top) && !hc_sum_make_room(sum, term)) {
        sum->infinities |= isnan(term) ? ABOVE_ALL | BELOW_ALL : term > 0 ? ABOVE_ALL : BELOW_ALL;
        return;
    }
    double high = hc_bin_rounder(sum->top), low = hc_bin_rounder(sum->top - 1);
    double rounded = term + high;
    sum->high += units_in(rounded, high);
    sum->low += units_in(term - (rounded - (high + low)), low);
}

static uint32_t larger(uint32_t a, uint32_t b) {
    return a > b ? a : b;
}

void hc_sum_merge(hc_sum *sum, const hc_sum *other) {
    hc_sum raised = *other;
    raise_to(&raised, sum->top);
    raise_to(sum, raised.top);
    sum->high += raised.high;
    sum->low += raised.low;
    sum->infinities |= other->infinities;
    sum->least = larger(sum->least, other->least);
    sum->greatest = larger(sum->greatest, other->greatest);
}

double hc_sum_value(const hc_sum *sum) {
    if (sum->infinities)
        return sum->infinities == ABOVE_ALL   ? INFINITY
               : sum->infinities == BELOW_ALL ? -INFINITY
                                              : NAN;
    const int64_t base = (int64_t)1 << HC_BIN_BITS;
    hc_int128 carry = sum->low >> HC_BIN_BITS;
    double units =
        (double)(sum->high + carry) * (double)base + (double)(int64_t)(sum->low & (base - 1));
    return units * (hc_bin_rounder(sum->top - 1) / 0x1.8p52);
}

// Counts up from minus infinity. Both zeros have the same rank.
static const int64_t RANK_OF_ZERO = 0x7F800000;

static uint32_t rank_of(float value) {
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (uint32_t)(RANK_OF_ZERO + (bits < 0 ? -(bits & INT32_MAX) : bits));
}

static float value_of(int64_t from_zero) {
    uint32_t bits = (uint32_t)(from_zero < 0 ? 1LL << 31 | -from_zero : from_zero);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

void hc_sum_show(hc_sum *sum, int64_t count, const float *values) {
    enum { SIDE_BY_SIDE = 8 };
    float least[SIDE_BY_SIDE], greatest[SIDE_BY_SIDE];
    for (int i = 0; i < SIDE_BY_SIDE; i++)
        least[i] = INFINITY, greatest[i] = -INFINITY;
    for (int64_t at = 0; at < count; at += SIDE_BY_SIDE) {
        int lanes = (int)hc_min64(SIDE_BY_SIDE, count - at);
#pragma omp simd
        for (int i = 0; i < lanes; i++) {
            least[i] = values[at + i] < least[i] ? values[at + i] : least[i];
            greatest[i] = values[at + i] > greatest[i] ? values[at + i] : greatest[i];
        }
    }
    for (int i = 0; i < hc_min64(SIDE_BY_SIDE, count); i++) {
        sum->least = larger(sum->least, rank_of(-least[i]));
        sum->greatest = larger(sum->greatest, rank_of(greatest[i]));
    }
}

float hc_sum_least(const hc_sum *sum) {
    return value_of(RANK_OF_ZERO - sum->least);
}

float hc_sum_greatest(const hc_sum *sum) {
    return value_of(sum->greatest - RANK_OF_ZERO);
}
